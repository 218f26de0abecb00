import json
import subprocess
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import numpy.typing as npt

import beambench
from beambench._connection import find_command

Array: TypeAlias = npt.NDArray[Any]

SHAPE = (96, 120)
PONI = """poni_version: 2.1
Detector: Detector
Detector_config: {"pixel1": 1e-4, "pixel2": 1e-4}
Distance: 0.05
Poni1: 0.004
Poni2: 0.005
Rot1: 0
Rot2: 0
Rot3: 0
Wavelength: 1e-10
"""

#: Options of `slime` for a search that takes days, and shows progress all along.
ENDLESS: dict[str, Any] = {"size": 8, "seed": 1, "seeds": 1000, "world": True}


class Scan(NamedTuple):
    path: Path
    projections: Array
    flats: Array
    darks: Array
    angles: Array


def ring_frames(count: int) -> Array:
    """Counts below 128, which every type of number holds exactly, in rings about PONI's beam."""
    rows, columns = np.indices(SHAPE) + 0.5
    radius = np.hypot(rows - 40, columns - 50)
    mean = 20 + 40 * np.exp(-((radius % 20 - 10) ** 2) / 4)
    frames = np.random.default_rng(1).poisson(mean, (count, *SHAPE)).astype(np.uint16)
    frames.flags.writeable = False
    return frames


def command(*words: object) -> dict[str, Any]:
    """The answer of the command itself."""
    line = [find_command(None), *map(str, words), "--json"]
    answer: dict[str, Any] = json.loads(subprocess.check_output(line))
    return answer


def assert_same_bits(found: Array, expected: Array) -> None:
    assert (found.dtype, found.shape) == (expected.dtype, expected.shape)
    np.testing.assert_array_equal(found, expected)
    assert found.tobytes() == expected.tobytes()


def assert_same_arrays(found: beambench.Result, expected: beambench.Result) -> None:
    assert found.arrays.keys() == expected.arrays.keys() != set()
    for name, array in expected.arrays.items():
        assert_same_bits(found.arrays[name], array)


def wait_until(holds: Callable[[], bool]) -> None:
    deadline = time.monotonic() + 120
    while not holds():
        assert time.monotonic() < deadline
        time.sleep(0.05)
