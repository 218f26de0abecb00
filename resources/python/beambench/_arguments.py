"""Turns the arguments of a call into the parameters of a job."""

from __future__ import annotations

import functools
import inspect
import math
import os
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from ._arrays import as_array
from ._errors import InputError
from ._generated.jobs import Jobs
from ._generated.tables import FORMS
from ._integrator import companions_of, has_only_gaps, is_integrator, poni_text
from ._memory import MemoryFile
from ._transfer import Upload

# Another process or a later run would have to find the inputs again.
_NEEDING_FILES = ("resume", "devices", "slurm")
# These may be one value for all pixels.
_TAKING_ONE_VALUE = ("flats", "darks")


class PoniText:
    """A geometry among a job's parameters."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._file: MemoryFile | None = None

    def file_in(self, folder: str | None) -> MemoryFile:
        """The same one for each job, since the command takes a new file for a new geometry."""
        if self._file is None or self._file.folder != folder:
            self._file = MemoryFile.holding(self._text, folder)
        return self._file


@functools.cache
def keywords_of(job: str) -> dict[str, inspect.Parameter]:
    parameters = inspect.signature(getattr(Jobs, job.replace("-", "_"))).parameters
    return {name: own for name, own in parameters.items() if name != "self"}


def _wrong(name: str, wanted: str, value: object) -> InputError:
    return InputError(f"`{name}` must be {wanted}, not {type(value).__name__}.", name)


def _is_path(value: object) -> bool:
    return isinstance(value, str | bytes | os.PathLike)


def _plain(name: str, value: object) -> bool | int | float | str:
    if isinstance(value, np.generic) or (type(value) is np.ndarray and value.ndim == 0):
        value = value.item()
    if not isinstance(value, bool | int | float | str):
        raise _wrong(name, "a single value", value)
    if isinstance(value, float) and not math.isfinite(value):
        raise InputError(f"`{name}` must be a finite number, not {value}.", name)
    return value


def _is_exactly_whole(value: object) -> bool:
    """Whether a float stands for a whole number. From 2^53 on, it may have lost digits."""
    return isinstance(value, float) and value.is_integer() and abs(value) < 2**53


def _text(name: str, value: object) -> str:
    plain = _plain(name, value)
    if isinstance(plain, bool):
        raise _wrong(name, "text or numbers", plain)
    return str(int(plain)) if _is_exactly_whole(plain) else str(plain)


def _word(name: str, value: object) -> str:
    """Such as a seed, which the command would take for any text if it were no whole number."""
    plain = _plain(name, value)
    if isinstance(plain, float) and not _is_exactly_whole(plain):
        raise _wrong(name, "text or an int", plain)
    return _text(name, plain)


def _pair(name: str, value: object) -> str:
    """Only a tuple will do: a list or a range of two would mean those two, and no interval."""
    if isinstance(value, tuple):
        return ":".join("" if end is None else _text(name, end) for end in value)
    if isinstance(value, list | range | slice) or np.ndim(value) > 0:  # type: ignore[arg-type]
        raise _wrong(name, 'a tuple such as (2, 6), or text such as "2:6"', value)
    return _text(name, value)


def _items(name: str, value: object) -> str | None:
    if isinstance(value, np.ndarray) and value.ndim > 0:
        value = as_array(name, value).tolist() if value.size > 0 else []
    if not isinstance(value, Sequence) or isinstance(value, str | bytes):
        return _text(name, value)
    return ",".join(_pair(name, item) for item in value) or None


def _file(name: str, value: Any) -> str:
    if not _is_path(value):
        raise _wrong(name, "a path", value)
    return os.fsdecode(value)


def _array_or_file(name: str, value: object) -> object:
    if _is_path(value):
        return _file(name, value)
    array = as_array(name, value)
    if array.ndim > 0:
        return Upload(name, array)
    # That of a single frame.
    if name == "monitor":
        return Upload(name, array.reshape(1))
    if name not in _TAKING_ONE_VALUE:
        raise _wrong(name, "a path or an array", value)
    return _plain(name, array)


def arrays_or_files(name: str, value: object) -> object:
    """A list of paths or of images is several inputs. A list of rows of numbers is one image."""
    if isinstance(value, list | tuple) and value:
        first = value[0]
        if _is_path(first) or as_array(name, first).ndim >= 2:
            return [_array_or_file(name, item) for item in value]
    return _array_or_file(name, value)


def _geometry(name: str, value: object) -> object:
    if _is_path(value):
        return _file(name, value)
    if not is_integrator(value):
        raise _wrong(name, "a path or a pyFAI integrator", value)
    return PoniText(poni_text(name, value))


def _listed(value: object) -> Sequence[object]:
    return value if isinstance(value, list | tuple) else [value]


_CONVERSIONS: dict[str | None, Callable[[str, object], object]] = {
    None: _plain,
    "ArrayOrFile": _array_or_file,
    "ArraysOrFiles": arrays_or_files,
    "File": _file,
    "Files": lambda name, value: [_file(name, item) for item in _listed(value)],
    "Geometries": lambda name, value: [_geometry(name, item) for item in _listed(value)],
    "Geometry": _geometry,
    "Items": _items,
    "Pair": _pair,
    "Text": _word,
}


def _from_integrator(
    job: str, name: str, integrator: object, given: dict[str, Any]
) -> dict[str, Any]:
    """Its detector's mask, dark and flat, which count unless others are given, as in pyFAI."""
    for option in _NEEDING_FILES:
        if given.get(option):
            raise InputError(f"`{option}` needs a file as `{name}`, and no integrator.", name)
    held = {key: array for key, array in companions_of(integrator).items() if key not in given}
    if name == "poni" and FORMS[job].get("mask") == "ArrayOrFile":
        for option in ("flip_rows", "flip_mask"):
            if held and given.get(option):
                message = f"`{option}` cannot be applied to the {min(held)} that `{name}` holds."
                raise InputError(message, option)
        return held
    if "mask" in held and ("masks" in given or has_only_gaps(integrator)):
        del held["mask"]
    if held:
        message = f"A detector of `{name}` has a {min(held)} of its own, which cannot be applied."
        raise InputError(f"{message} Unset it, and give it as an option.", name)
    return {}


def _is_default(value: object, default: object) -> bool:
    return value is None or (type(value) is type(default) and value == default)


def parameters_of(job: str, arguments: dict[str, Any]) -> dict[str, object]:
    """By keyword: values for JSON, among which an `Upload` or a `PoniText` stands for a file.

    Defaults are left out, so that the command alone supplies them.
    """
    given = {
        name: arguments[name]
        for name, keyword in keywords_of(job).items()
        if not _is_default(arguments[name], keyword.default)
    }
    for name in ("poni", "ponis"):
        for geometry in _listed(given.get(name)):
            if is_integrator(geometry):
                given.update(_from_integrator(job, name, geometry, given))
    converted = {name: _CONVERSIONS[FORMS[job].get(name)](name, given[name]) for name in given}
    return {name: value for name, value in converted.items() if value is not None}
