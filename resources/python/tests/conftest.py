"""The tests need the built command on the PATH, or in BEAMBENCH_COMMAND."""

from collections.abc import Iterator
from pathlib import Path

import h5py
import pytest
from support import PONI, Array, Scan, ring_frames

import beambench


@pytest.fixture(scope="session", autouse=True)
def own_home(tmp_path_factory: pytest.TempPathFactory) -> Iterator[None]:
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("BEAMBENCH_HOME", str(tmp_path_factory.mktemp("home")))
        yield


@pytest.fixture(autouse=True)
def own_folder(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="session")
def gpu() -> Iterator[beambench.Session]:
    with beambench.Session() as session:
        yield session


@pytest.fixture(scope="session")
def scan(gpu: beambench.Session, tmp_path_factory: pytest.TempPathFactory) -> Scan:
    path = tmp_path_factory.mktemp("scan") / "scan.h5"
    gpu.sample("tomo", out=path, size=64, rows=4, center=33.2)
    with h5py.File(path) as file:
        names = ("data", "data_white", "data_dark", "theta")
        return Scan(path, *(file["exchange"][name][()] for name in names))


@pytest.fixture(scope="session")
def poni(tmp_path_factory: pytest.TempPathFactory) -> Path:
    """The geometry of `frames`."""
    path = tmp_path_factory.mktemp("geometry") / "rings.poni"
    path.write_text(PONI)
    return path


@pytest.fixture(scope="session")
def frames() -> Array:
    """Three frames of uint16, which must not be changed."""
    return ring_frames(3)
