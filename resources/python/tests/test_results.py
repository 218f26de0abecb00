"""Python's results are the command's, bit for bit."""

import pickle
from pathlib import Path

import h5py
import numpy as np
import pytest
from support import SHAPE, Array, Scan, assert_same_bits, command

import beambench
from beambench import Session


def stored(path: str, name: str = "data") -> Array:
    with h5py.File(path) as file:
        array: Array = file["entry/data"][name][()]
        return array


def test_a_volume_from_arrays_is_that_of_the_file(gpu: Session, scan: Scan) -> None:
    answer = command("reconstruct", scan.path, "--rings", "--rows", "1:4", "--out", "volume.h5")
    result = gpu.reconstruct(
        scan.projections,
        flats=scan.flats,
        darks=scan.darks,
        angles=scan.angles,
        rings=True,
        rows=(1, 4),
    )
    assert_same_bits(result.volume, stored("volume.h5"))
    assert result.center == answer["center"] == pytest.approx(33.2, abs=0.3)
    assert result.center_confidence == answer["centerConfidence"]
    assert_same_bits(gpu.reconstruct(scan.path, rings=True, rows="1:4").volume, result.volume)


def test_profiles_and_cakes(gpu: Session, frames: Array, poni: Path) -> None:
    mask = np.zeros(SHAPE, bool)
    mask[10:30, 5:80] = True
    flat = np.random.default_rng(2).uniform(0.9, 1.1, SHAPE)
    monitor = np.array([1 / 3, 0.7, 1.1])
    for name, array in {"frames": frames, "mask": mask, "flat": flat, "monitor": monitor}.items():
        np.save(name, array)
    files = "--mask mask.npy --flat flat.npy --monitor monitor.npy"
    words = f"frames.npy {files} --bins 50 --azimuth-bins 4 --split bbox --range 1:9.5"
    command("integrate", *words.split(), "--poni", poni, "--out", "cakes.h5")

    result = gpu.integrate(
        frames,
        poni=poni,
        mask=mask,
        flat=flat,
        monitor=monitor,
        bins=50,
        azimuth_bins=4,
        split="bbox",
        range=(1, 9.5),
    )
    assert result.intensity.shape == (3, 4, 50)
    for name in ("radial", "azimuth", "intensity", "count"):
        assert_same_bits(result.arrays[name], stored("cakes.h5", name))
    assert_same_bits(result.sigma, stored("cakes.h5", "intensity_errors"))


def test_only_an_image_without_an_axis_of_frames_has_a_profile_without_one(
    gpu: Session, frames: Array, poni: Path
) -> None:
    alone = gpu.integrate(frames[0], poni=poni, bins=40)
    assert alone.radial.shape == alone.intensity.shape == alone.sigma.shape == (40,)
    for stack in (frames[:1], [frames[0]]):
        assert_same_bits(gpu.integrate(stack, poni=poni, bins=40).intensity, alone.intensity[None])
    assert gpu.integrate(frames[0], poni=poni, bins=40, sum=True).intensity.shape == (40,)


def test_a_table_has_seeds_of_64_bits(gpu: Session) -> None:
    seed = -(2**62) - 1
    command(
        *f"slime --size 2 --seed={seed} --x0 0 --z0 0 --width 300 --height 300".split(),
        "--out=a.csv",
    )
    result = gpu.slime(size=2, seed=seed, x0=0, z0=0, width=300, height=300)
    header, *rows = (line.split(",") for line in Path("a.csv").read_text().splitlines())
    assert len(rows) > 0
    assert set(result.seed.tolist()) == {seed}
    for place, name in enumerate(header):
        assert result.arrays[name].tolist() == [int(row[place]) for row in rows]


def test_a_table_may_be_empty(gpu: Session) -> None:
    result = gpu.slime(size=8, seed=1, x0=0, z0=0, width=20, height=20)
    assert result.seed.shape == (0,)


def test_with_out_a_file_is_written_in_the_present_working_folder(gpu: Session, scan: Scan) -> None:
    result = gpu.reconstruct(scan.path, center=33.2, out="volume.h5")
    assert result.outputs == [Path("volume.h5").absolute()]
    assert_same_bits(stored("volume.h5"), gpu.reconstruct(scan.path, center=33.2).volume)
    with pytest.raises(AttributeError, match=r"no volume.*volume\.h5"):
        _ = result.volume
    with pytest.raises(beambench.InputError, match="`force=True`"):
        gpu.reconstruct(scan.path, center=33.2, out="volume.h5")


def test_results_are_ordinary_arrays_that_later_jobs_leave_alone(
    gpu: Session, scan: Scan, monkeypatch: pytest.MonkeyPatch
) -> None:
    first = gpu.reconstruct(scan.path, center=33.2)
    copy = pickle.loads(pickle.dumps(first))
    gpu.reconstruct(scan.path, center=30)
    assert first.volume.flags.owndata and first.volume.flags.writeable
    assert_same_bits(first.volume, copy.volume)

    monkeypatch.setattr("beambench._transfer._PIECE_BYTES", 1000)
    assert_same_bits(gpu.reconstruct(scan.path, center=33.2).volume, copy.volume)


def test_runs_are_in_the_history_unless_that_is_declined(gpu: Session) -> None:
    run = gpu.sample("tomo", out="a.h5", size=16, rows=1).run
    with Session(history=False) as unrecorded:
        assert unrecorded.sample("tomo", out="b.h5", size=16, rows=1).run is None
    with Session(history="own.db") as apart:
        assert apart.sample("tomo", out="c.h5", size=16, rows=1).run == 1
    assert command("history")["runs"][0]["id"] == run
