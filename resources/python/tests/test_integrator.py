"""A pyFAI integrator as a geometry, against pyFAI itself."""

from pathlib import Path
from types import SimpleNamespace
from typing import Any

import numpy as np
import pyFAI
import pytest
from pyFAI.detectors import Detector, Pilatus100k
from pyFAI.integrator.azimuthal import AzimuthalIntegrator
from support import SHAPE, Array, assert_same_arrays

from beambench import InputError, Session


def integrator_with(detector: Any) -> Any:
    return AzimuthalIntegrator(
        dist=0.05,
        poni1=0.003,
        poni2=0.004,
        rot1=0.05,
        rot2=-0.08,
        rot3=0.3,
        wavelength=1e-10,
        detector=detector,
    )


def plain_detector(orientation: int = 3) -> Any:
    return Detector(1e-4, 1.2e-4, max_shape=SHAPE, orientation=orientation)


def assert_agrees_with_pyfai(gpu: Session, integrator: Any, **companions: Any) -> None:
    """On a ramp, whose profile differs with every turn, mirror and scale of the detector."""
    rows, columns = np.indices(integrator.detector.shape)
    frame = (100 + 3 * rows + columns).astype(np.float32)
    expected = integrator.integrate1d(
        frame, 20, radial_range=(0, 8), method=("no", "histogram", "cython"), **companions
    )
    found = gpu.integrate(frame, poni=integrator, bins=20, range=(0, 8), **companions)
    np.testing.assert_allclose(found.radial, expected.radial, rtol=1e-6)
    # A pixel on the edge of a bin may fall either way.
    np.testing.assert_allclose(found.count, expected.count, atol=2)
    np.testing.assert_allclose(found.intensity, expected.intensity, rtol=2e-3)


@pytest.mark.parametrize("orientation", [0, 1, 2, 3, 4])
def test_each_orientation(gpu: Session, frames: Array, orientation: int) -> None:
    integrator = integrator_with(plain_detector(orientation))
    assert_agrees_with_pyfai(gpu, integrator)
    integrator.save("saved.poni")
    expected = gpu.integrate(frames, poni="saved.poni", bins=20, azimuth_bins=6)
    assert_same_arrays(gpu.integrate(frames, poni=integrator, bins=20, azimuth_bins=6), expected)


@pytest.mark.parametrize("binning", [(1, 1), (2, 2), (1, 2)])
@pytest.mark.parametrize("model", ["Detector", "Maxipix2x2"])
def test_models_with_their_gaps_and_binning(gpu: Session, model: str, binning: Any) -> None:
    detector = plain_detector(2) if model == "Detector" else pyFAI.detector_factory(model)
    detector.binning = binning
    integrator = integrator_with(detector)
    # The first gap is then within the range.
    integrator.poni1 = 0.45 * detector.shape[0] * detector.pixel1
    assert_agrees_with_pyfai(gpu, integrator)


def test_the_detectors_mask_dark_and_flat_count_unless_others_are_given(gpu: Session) -> None:
    detector = plain_detector()
    detector.mask = np.indices(SHAPE)[0] % 3 == 0
    detector.darkcurrent = np.full(SHAPE, 40, np.float32)
    detector.flatfield = np.full(SHAPE, 2, np.float32)
    integrator = integrator_with(detector)
    assert_agrees_with_pyfai(gpu, integrator)
    assert_agrees_with_pyfai(gpu, integrator, mask=np.eye(*SHAPE), flat=np.ones(SHAPE))
    with pytest.raises(InputError, match="flip_rows"):
        gpu.integrate(np.ones(SHAPE), poni=integrator, flip_rows=True)
    with pytest.raises(InputError, match="dark of its own"):
        gpu.integrate([np.ones(SHAPE)], ponis=[integrator])


def test_parallax(gpu: Session) -> None:
    sensor = {"material": "Si", "thickness": 1e-3}
    integrator = integrator_with(pyFAI.detector_factory("Pilatus100k", {"sensor": sensor}))
    frame = np.indices(integrator.detector.shape).sum(axis=0).astype(np.int32)
    without = gpu.integrate(frame, poni=integrator, bins=20)
    integrator.enable_parallax(True)
    integrator.save("saved.poni")
    result = gpu.integrate(frame, poni=integrator, bins=20)
    assert_same_arrays(result, gpu.integrate(frame, poni="saved.poni", bins=20))
    assert result.radial[-1] < without.radial[-1]


def test_moved_pixels_are_refused_until_they_are_in_a_file(gpu: Session, frames: Array) -> None:
    detector = plain_detector()
    corners = detector.get_pixel_corners().copy()
    corners[48:, :, :, 1] += 5e-4
    detector.set_pixel_corners(corners)
    with pytest.raises(InputError, match="regular grid"):
        gpu.integrate(frames, poni=integrator_with(detector))
    detector.save("pixels.h5")
    assert_agrees_with_pyfai(gpu, integrator_with(pyFAI.detector_factory("pixels.h5")))


def test_a_change_of_the_integrator_counts(gpu: Session) -> None:
    integrator = integrator_with(plain_detector())
    assert_agrees_with_pyfai(gpu, integrator)
    integrator.dist = 0.06
    assert_agrees_with_pyfai(gpu, integrator)


def test_several_integrators_merge_as_their_files_do(gpu: Session, frames: Array) -> None:
    integrators = [integrator_with(plain_detector()) for _ in range(2)]
    integrators[1].rot2 = 0.1
    for place, integrator in enumerate(integrators):
        integrator.save(f"{place}.poni")
    expected = gpu.integrate(list(frames[:2]), ponis=["0.poni", "1.poni"], bins=20)
    assert_same_arrays(gpu.integrate(list(frames[:2]), ponis=integrators, bins=20), expected)


def test_anything_with_its_attributes_will_do(gpu: Session, frames: Array, poni: Path) -> None:
    placement = {"dist": 0.05, "poni1": 0.004, "poni2": 0.005, "rot1": 0, "rot2": 0, "rot3": 0}
    detector = SimpleNamespace(pixel1=1e-4, pixel2=1e-4)
    geometry = SimpleNamespace(**placement, wavelength=1e-10, detector=detector)
    assert_same_arrays(gpu.integrate(frames, poni=geometry), gpu.integrate(frames, poni=poni))


def test_refusals(gpu: Session, frames: Array) -> None:
    with pytest.raises(InputError, match="<poni integrator> is for Pilatus100k with 195 x 487"):
        gpu.integrate(frames, poni=integrator_with(Pilatus100k()))
    with pytest.raises(InputError, match="no pixel size"):
        gpu.integrate(frames, poni=AzimuthalIntegrator())
    with pytest.raises(InputError, match="`slurm` needs a file"):
        gpu.integrate("a.h5", poni=integrator_with(plain_detector()), slurm=2, out="b.h5")
    detector = plain_detector()
    detector.dummy = 7
    with pytest.raises(InputError, match="dummy"):
        gpu.integrate(frames, poni=integrator_with(detector))
