"""Checks what is given as an array, and chooses the type in which it is sent."""

from __future__ import annotations

from typing import Any

import numpy as np
import numpy.typing as npt

from ._errors import InputError


def _refuse_what_would_be_lost(name: str, value: object) -> None:
    """`numpy.asarray` silently drops masks and units, also those of a list's items."""
    if isinstance(value, list | tuple):
        for item in value:
            _refuse_what_would_be_lost(name, item)
    elif isinstance(value, np.ma.MaskedArray) and np.ma.is_masked(value):
        raise InputError(
            f"`{name}` is a masked array, whose mask would be lost. Give its `.filled()` values, "
            "or its `.data` and, where the job takes a mask of pixels, its `.mask` as `mask`.",
            name,
        )
    # Those of pint, and of astropy.
    elif hasattr(type(value), "magnitude") or hasattr(type(value), "to_value"):
        raise InputError(
            f"`{name}` has a unit, which would be lost. Give bare numbers, in the option's unit.",
            name,
        )


def as_array(name: str, value: object) -> npt.NDArray[Any]:
    """Without a copy where it can be. `name` is the option's."""
    _refuse_what_would_be_lost(name, value)
    try:
        array = np.asarray(value)
    except (TypeError, ValueError) as error:
        raise InputError(f"`{name}` cannot be made an array: {error}", name) from error
    if array.dtype.kind not in "biuf":
        found = f"an array of {array.dtype}" if array.ndim > 0 else type(value).__name__
        raise InputError(f"`{name}` must be a path or an array of real numbers, not {found}.", name)
    if array.size == 0:
        raise InputError(f"`{name}` is empty: its shape is {array.shape}.", name)
    return array


def sent_type(array: npt.NDArray[Any]) -> np.dtype[Any]:
    """The type that the command would read from a .npy file of it, in this machine's byte order."""
    kind, size = array.dtype.kind, array.dtype.itemsize
    if kind == "b":
        return np.dtype(np.uint8)
    is_images = sum(length > 1 for length in array.shape) > 1
    # Lists such as angles keep all their digits. Images would only be narrowed at the other end,
    # but it must know int64 for what it is, since its negative values are markers.
    if (size >= 8 and is_images and kind != "i") or (kind == "f" and size == 2):
        return np.dtype(np.float32)
    return np.dtype(f"{kind}{min(size, 8)}")
