"""An array of any type or layout is read rightly, or refused."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import h5py
import numpy as np
import pytest
from support import SHAPE, Array, Scan, assert_same_arrays, assert_same_bits

from beambench import InputError, Session

TYPES = ["u1", "i1", ">u2", "i2", "u4", ">i4", "i8", ">u8", ">f2", ">f4", "f8"]


def unaligned(array: Array) -> Array:
    return np.frombuffer(b"\0" + array.tobytes(), array.dtype, offset=1).reshape(array.shape)


LAYOUTS: dict[str, Callable[[Array], Any]] = {
    "Fortran order": np.asfortranarray,
    "strided": lambda array: np.repeat(array, 2, axis=2)[:, :, ::2],
    "reversed": lambda array: array[::-1, ::-1].copy()[::-1, ::-1],
    "cropped": lambda array: np.pad(array, 2)[2:-2, 2:-2, 2:-2],
    "unaligned": unaligned,
    "a list of frames": list,
    "masked nowhere": np.ma.masked_array,
}


@pytest.mark.parametrize("dtype", TYPES)
def test_a_type_is_read_as_from_a_file(gpu: Session, frames: Array, poni: Path, dtype: str) -> None:
    typed = frames.astype(dtype)
    np.save("frames.npy", typed)
    result = gpu.integrate(typed, poni=poni, bins=30)
    assert_same_arrays(result, gpu.integrate("frames.npy", poni=poni, bins=30))
    plain = gpu.integrate(frames, poni=poni, bins=30)
    np.testing.assert_allclose(result.intensity, plain.intensity, rtol=1e-5)


@pytest.mark.parametrize("layout", LAYOUTS)
def test_the_layout_changes_nothing(gpu: Session, frames: Array, poni: Path, layout: str) -> None:
    result = gpu.integrate(LAYOUTS[layout](frames), poni=poni, bins=30)
    assert_same_arrays(result, gpu.integrate(frames, poni=poni, bins=30))


def test_what_is_like_an_array_is_taken_as_one(gpu: Session, scan: Scan) -> None:
    expected = gpu.reconstruct(scan.path, center=33.2)
    with h5py.File(scan.path) as file:
        result = gpu.reconstruct(
            file["exchange/data"],
            flats=list(scan.flats),
            darks=scan.darks.astype(np.longdouble),
            angles=scan.angles.tolist(),
            center=np.float64(33.2),
        )
    assert_same_arrays(result, expected)


def test_a_sinogram_of_float64_is_narrowed_as_a_file_is(gpu: Session, scan: Scan) -> None:
    sinogram = -np.log(scan.projections[:, 1:2] / scan.flats[:, 1:2].mean(axis=0))
    np.save("sinogram.npy", sinogram)
    options: dict[str, Any] = {"log": False, "center": 33.2, "angles": scan.angles}
    expected = gpu.reconstruct("sinogram.npy", **options)
    assert_same_arrays(gpu.reconstruct(sinogram, **options), expected)


@pytest.mark.parametrize("dtype", ["?", "i1", ">i8", "f2"])
def test_a_mask_leaves_out_what_is_not_0(
    gpu: Session, frames: Array, poni: Path, dtype: str
) -> None:
    mask = np.zeros(SHAPE[::-1])
    mask[:50, :7] = -1
    result = gpu.integrate(frames[0], poni=poni, mask=mask.astype(dtype).T, range=(0, 100))
    assert result.count.sum() == mask.size - 50 * 7


def test_an_array_that_has_changed_is_read_anew(gpu: Session, frames: Array, poni: Path) -> None:
    frame, mask, flat = frames[0].copy(), np.zeros(SHAPE, bool), np.ones(SHAPE, np.float32)
    changes: list[tuple[Array, float]] = [(frame, 5), (mask, 1), (flat, 2), (mask, 0)]
    for array, value in changes:
        gpu.integrate(frame, poni=poni, mask=mask, flat=flat, bins=30)
        array[50:60, 3:90] = value
        for name, own in {"frame": frame, "mask": mask, "flat": flat}.items():
            np.save(name, own)
        expected = gpu.integrate("frame.npy", poni=poni, mask="mask.npy", flat="flat.npy", bins=30)
        result = gpu.integrate(frame, poni=poni, mask=mask, flat=flat, bins=30)
        assert_same_bits(result.intensity, expected.intensity[0])


def test_a_shared_array_is_not_copied_unless_its_view_needs_it(
    gpu: Session, frames: Array, poni: Path, monkeypatch: pytest.MonkeyPatch
) -> None:
    shared = gpu.empty(frames.shape, np.uint16)
    shared[:] = frames
    expected = gpu.integrate(frames[2], poni=poni)
    assert_same_arrays(gpu.integrate(shared[::2], poni=poni), gpu.integrate(frames[::2], poni=poni))

    monkeypatch.delattr("beambench._transfer._copy")
    view = shared[2]
    del shared
    assert_same_arrays(gpu.integrate(view, poni=poni), expected)


class Quantity(np.ndarray[Any, Any]):
    def to_value(self) -> Array:
        return np.asarray(self)


@pytest.mark.parametrize(
    ("value", "message"),
    [
        (np.ma.masked_greater(np.eye(4), 0), "mask would be lost"),
        ([np.eye(4), np.ma.masked_greater(np.eye(4), 0)], "mask would be lost"),
        ([[1.0, np.ma.masked], [2.0, 3.0]], "mask would be lost"),
        (np.eye(4).view(Quantity), "has a unit"),
        (np.eye(4, dtype=complex), "real numbers, not an array of complex128"),
        (np.zeros((4, 4), "M8[s]"), "real numbers"),
        ({"data": 1}, "real numbers, not dict"),
        ([[1, 2], [3]], "cannot be made an array|real numbers"),
        (np.zeros((0, 4)), "is empty"),
        (np.full((4, 4), 1e300), "too large for float32"),
        (np.zeros(16), r"shape \[16\]"),
        (np.zeros((2, 2, 4, 4)), r"shape \[2, 2, 4, 4\]"),
    ],
)
def test_refusals(gpu: Session, poni: Path, value: Any, message: str) -> None:
    with pytest.raises(InputError, match=message) as raised:
        gpu.integrate(value, poni=poni)
    assert raised.value.field == "input"
