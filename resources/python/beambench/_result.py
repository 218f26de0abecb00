"""What a job gives back."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy.typing as npt

from ._names import camel_case, snake_case


@dataclass(frozen=True, eq=False, repr=False)
class Result:
    """A job's result. Each of its `arrays` is also an attribute, and so is each key of `answer`.

    Attributes
    ----------
    arrays
        Such as `volume`, or `radial`, `intensity` and `sigma`. There are none if `out` was given.
    answer
        What the command prints with `--json`. Its `voxelMicrons` is `voxel_microns` here.
    outputs
        The files that were written.
    notices
        The texts of the job's warnings.
    run
        Its number in the history.
    device
        The name of the device, if it has used one.
    seconds
        The time of the whole job.
    kernel_times
        The time of each kernel.
    """

    arrays: dict[str, npt.NDArray[Any]]
    answer: dict[str, Any]
    outputs: list[Path]
    notices: list[str]
    run: int | None
    device: str | None
    seconds: float
    kernel_times: list[dict[str, Any]]

    if TYPE_CHECKING:
        # The usual arrays, for editors and type checkers.

        @property
        def volume(self) -> npt.NDArray[Any]: ...
        @property
        def radial(self) -> npt.NDArray[Any]: ...
        @property
        def azimuth(self) -> npt.NDArray[Any]: ...
        @property
        def intensity(self) -> npt.NDArray[Any]: ...
        @property
        def sigma(self) -> npt.NDArray[Any]: ...

    def __getattr__(self, name: str) -> Any:
        # Copying and unpickling ask for attributes before the fields are there.
        if name.startswith("_") or "arrays" not in vars(self):
            raise AttributeError(name)
        for values in (self.arrays, self.answer):
            for key in (name, camel_case(name)):
                if key in values:
                    return values[key]
        written = f" Its data are in {self.outputs[0]}." if self.outputs and not self.arrays else ""
        raise AttributeError(f"This result has no {name}, only {', '.join(self._keys())}.{written}")

    def __dir__(self) -> list[str]:
        return sorted({*super().__dir__(), *self._keys()})

    def __repr__(self) -> str:
        parts = [f"{name}={array.dtype}{list(array.shape)}" for name, array in self.arrays.items()]
        for key, value in self.answer.items():
            if key not in self.arrays and isinstance(value, int | float):
                parts.append(f"{snake_case(key)}={value}")
        if self.outputs:
            parts.append(f"outputs={[str(path) for path in self.outputs]}")
        return f"Result({', '.join(parts)})"

    def _keys(self) -> list[str]:
        return [*self.arrays, *(snake_case(key) for key in self.answer if key not in self.arrays)]
