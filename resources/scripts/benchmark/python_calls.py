"""Times the integration of arrays within a session, and prints the lines of python.js as JSON.

Usage: python_calls.py SIDE REPEATS
"""

import json
import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import numpy.typing as npt

import beambench

STACK_FRAMES = 16
CALLS_PER_REPEAT = 5
WARM_UP_CALLS = 2
PIXEL_METRES = 75e-6


def write_geometry(side: int) -> str:
    middle = side * PIXEL_METRES / 2
    entries = {
        "Detector_config": json.dumps({"pixel1": PIXEL_METRES, "pixel2": PIXEL_METRES}),
        "Distance": 2 * middle,
        "Poni1": middle,
        "Poni2": middle,
        "Rot1": 0,
        "Rot2": 0,
        "Rot3": 0,
        "Wavelength": 1e-10,
    }
    Path("frame.poni").write_text("".join(f"{key}: {value}\n" for key, value in entries.items()))
    return "frame.poni"


def ring_frame(side: int) -> npt.NDArray[np.uint16]:
    offsets = np.arange(side) + 0.5 - side / 2
    radius = np.hypot(offsets[:, None], offsets[None, :])
    mean = 20 + 200 * np.exp(-((radius % 60 - 30) ** 2) / 20)
    return np.asarray(np.random.default_rng(1).poisson(mean), np.uint16)


def intensity_by_command(frame: npt.NDArray[Any], poni: str) -> npt.NDArray[Any]:
    np.save("frame.npy", frame)
    words = ["integrate", "frame.npy", "--poni", poni, "--out", "frame.csv"]
    subprocess.run([os.environ["BEAMBENCH_COMMAND"], *words], check=True, capture_output=True)
    return np.genfromtxt("frame.csv", delimiter=",", names=True)["intensity"]


def timed(
    work: str, call: Callable[[], beambench.Result], calls: int, expected: npt.NDArray[Any]
) -> dict[str, object]:
    """The median for a frame. `expected` is each frame's intensity, with the digits of a text."""
    for _ in range(WARM_UP_CALLS):
        call()
    walls, kernels = [], []
    for _ in range(calls):
        began = time.perf_counter()
        result = call()
        walls.append(1000 * (time.perf_counter() - began) / result.frames)
        kernels.append(sum(own["milliseconds"] for own in result.kernel_times) / result.frames)
        for intensity in np.atleast_2d(result.intensity):
            np.testing.assert_allclose(intensity, expected, rtol=1e-5)
    outside = statistics.median(np.subtract(walls, kernels))
    more = f"at best {min(walls):.3g}; {outside:.3g} outside the kernels"
    return {"work": work, "value": statistics.median(walls), "unit": "ms a frame", "more": more}


def main(side: int, repeats: int) -> None:
    poni, frame = write_geometry(side), ring_frame(side)
    expected = intensity_by_command(frame, poni)
    stack = np.stack([frame] * STACK_FRAMES)
    with beambench.Session(history=False) as gpu:
        shared = gpu.empty(stack.shape, stack.dtype)
        shared[:] = stack
        prepared = gpu.prepare_integration(frame, poni=poni)
        many = CALLS_PER_REPEAT * repeats
        cases = [
            ("Python's `integrate`, one frame", lambda: gpu.integrate(frame, poni=poni), many),
            ("The same, prepared", lambda: prepared(frame), many),
            ("The same, prepared and in shared memory", lambda: prepared(shared[0]), many),
            (f"A stack of {STACK_FRAMES}, prepared", lambda: prepared(stack), repeats),
            ("The same in shared memory", lambda: prepared(shared), repeats),
        ]
        print(json.dumps([timed(*case, expected) for case in cases]))


if __name__ == "__main__":
    main(int(sys.argv[1]), int(sys.argv[2]))
