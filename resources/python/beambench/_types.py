"""The types of the options that are no plain number, switch or choice."""

import os
from collections.abc import Sequence
from typing import Any, Protocol, TypeAlias

import numpy.typing as npt


class Integrator(Protocol):
    """As much of pyFAI's `AzimuthalIntegrator` or `Geometry` as is needed. Lengths are metres."""

    @property
    def dist(self) -> float: ...
    @property
    def poni1(self) -> float: ...
    @property
    def poni2(self) -> float: ...
    @property
    def rot1(self) -> float: ...
    @property
    def rot2(self) -> float: ...
    @property
    def rot3(self) -> float: ...
    @property
    def wavelength(self) -> float | None: ...
    @property
    def detector(self) -> Any: ...


File: TypeAlias = str | os.PathLike[str]
Files: TypeAlias = File | Sequence[File]
ArrayOrFile: TypeAlias = File | npt.ArrayLike
ArraysOrFiles: TypeAlias = ArrayOrFile | Sequence[ArrayOrFile]
Geometry: TypeAlias = File | Integrator
Geometries: TypeAlias = Geometry | Sequence[Geometry]
Text: TypeAlias = str | int

#: "2:6", or (2, 6).
Pair: TypeAlias = str | float | tuple[float | None, float | None]

#: "70:73,90", or [(70, 73), 90].
Items: TypeAlias = str | float | Sequence[str | float | tuple[float, ...]] | npt.NDArray[Any]
