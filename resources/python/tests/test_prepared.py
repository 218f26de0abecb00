"""Integrations that are planned once, from an example."""

from pathlib import Path
from typing import Any

import numpy as np
import pytest
from support import SHAPE, Array, assert_same_arrays, assert_same_bits

from beambench import InputError, Notice, Session

MASK = np.indices(SHAPE)[1] % 7 == 0
DARK = np.full(SHAPE, 3.5)


@pytest.mark.parametrize(
    "options",
    [{}, {"mask": MASK}, {"mask": MASK, "dark": DARK, "split": "full", "azimuth_bins": 3}],
)
def test_frames_one_by_one_give_the_bits_of_their_stack(
    gpu: Session, frames: Array, poni: Path, options: dict[str, Any]
) -> None:
    expected = gpu.integrate(frames, poni=poni, bins=30, **options)
    integrate = gpu.prepare_integration(frames, poni=poni, bins=30, **options)
    for place, frame in enumerate(frames):
        result = integrate(frame)
        assert_same_bits(result.intensity, expected.intensity[place])
        assert_same_bits(result.sigma, expected.sigma[place])
    assert_same_arrays(integrate(frames), expected)


def test_what_the_example_shows_holds_for_all_frames(
    gpu: Session, frames: Array, poni: Path
) -> None:
    example = frames[0].copy()
    example[60:66] = 0
    integrate = gpu.prepare_integration(example, poni=poni, range=(0, 100))
    for frame in frames:
        with pytest.warns(Notice, match="720 pixels of <example array> are left out"):
            assert integrate(frame).count.sum() == frame.size - 720


@pytest.mark.parametrize("marker", [2**31 - 1, 2**32 - 1])
def test_a_marker_that_the_example_lacks_is_left_out(
    gpu: Session, frames: Array, poni: Path, marker: int
) -> None:
    frame = frames[0].astype(np.int64)
    integrate = gpu.prepare_integration(frame, poni=poni, range=(0, 100))
    frame[30, 30] = marker
    with pytest.warns(Notice, match="saturated and left out"):
        result = integrate(frame)
    assert result.count.sum() == frame.size - 1


def test_two_of_them_keep_apart_and_keep_their_arrays(
    gpu: Session, frames: Array, poni: Path
) -> None:
    mask = gpu.empty(SHAPE, np.uint8)
    functions = []
    for rows in (5, 9):
        mask[:rows] = 1
        functions.append(gpu.prepare_integration(frames[0], poni=poni, mask=mask, range=(0, 100)))
    mask[:] = 0
    for place, rows in [(0, 5), (0, 5), (1, 9), (1, 9), (0, 5)]:
        assert functions[place](frames[1]).count.sum() == (SHAPE[0] - rows) * SHAPE[1]


def test_a_calibration_that_has_changed_is_read_anew(
    gpu: Session, frames: Array, poni: Path
) -> None:
    own = Path("own.poni")
    own.write_text(poni.read_text())
    integrate = gpu.prepare_integration(frames, poni=own)
    before = [integrate(frames) for _ in range(3)][-1]
    own.write_text(poni.read_text().replace("Distance: 0.05", "Distance: 0.07"))
    assert_same_arrays(integrate(frames), gpu.integrate(frames, poni=own))
    assert integrate(frames).radial[-1] < before.radial[-1]


def test_refusals(gpu: Session, frames: Array, poni: Path) -> None:
    integrate = gpu.prepare_integration(frames[0], poni=poni)
    with pytest.raises(InputError, match="of int32, but the example has 96 x 120 pixels of uint16"):
        integrate(frames[0].astype(np.int32))
    with pytest.raises(InputError, match="has 120 x 96"):
        integrate(frames[0].T)
    np.save("frame.npy", frames[0])
    with pytest.raises(InputError, match="Only arrays"):
        integrate("frame.npy")
    with pytest.raises(InputError, match="one geometry"):
        gpu.prepare_integration(frames[0], ponis=[poni])(frames[0])
    with pytest.raises(TypeError, match="npt"):
        gpu.prepare_integration(frames[0], poni=poni, npt=10)


@pytest.mark.parametrize("marker", [-1000, -(2**31)])
def test_int64_loses_negative_markers_as_int32_does(
    gpu: Session, frames: Array, poni: Path, marker: int
) -> None:
    frame = frames[0].astype(np.int64)
    integrate = gpu.prepare_integration(frame, poni=poni, range=(0, 100))
    frame[30, 30] = marker
    expected = gpu.integrate(frame.astype(np.int32), poni=poni, range=(0, 100))
    for result in (integrate(frame), gpu.integrate(frame, poni=poni, range=(0, 100))):
        assert result.count.sum() == frame.size - 1
        np.testing.assert_allclose(result.intensity, expected.intensity, rtol=1e-6)
    with pytest.raises(InputError, match=r"of float32, but the example has .* of int64"):
        integrate(frame * 0.5)
