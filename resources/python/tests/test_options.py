"""Keywords, errors and warnings."""

import inspect
import pickle
import warnings
from pathlib import Path
from typing import Any

import numpy as np
import pytest
from support import Array, Scan

import beambench
from beambench import InputError, Session
from beambench._arguments import keywords_of, parameters_of
from beambench._generated.tables import FORMS
from beambench._names import with_keywords


def sent(job: str, **options: Any) -> dict[str, object]:
    return parameters_of(job, dict.fromkeys(keywords_of(job)) | options)


def test_every_job_is_a_documented_function() -> None:
    for job in FORMS:
        function = getattr(beambench, job.replace("-", "_"))
        for name in inspect.signature(function).parameters:
            assert f"\n{name}\n" in inspect.cleandoc(function.__doc__)
    assert inspect.signature(beambench.integrate).parameters["bins"].default == 1000


@pytest.mark.parametrize(
    ("name", "value", "expected"),
    [
        ("rows", (2, 6), "2:6"),
        ("rows", (np.int64(2), None), "2:"),
        ("rows", (2.0, 6.0), "2:6"),
        ("window", (-1e-05, 0.1), "-1e-05:0.1"),
        ("exclude", [(70, 73), 90, "f0"], "70:73,90,f0"),
        ("exclude", np.array([3, 4]), "3,4"),
        ("exclude", range(3, 6), "3,4,5"),
        ("roi", ((0, 8), (2, 9)), "0:8,2:9"),
        ("flats", np.float32(1000), 1000),
        ("device", 0, "0"),
        ("rings", np.True_, True),
        ("out", Path("a.tif"), "a.tif"),
    ],
)
def test_values_take_the_forms_of_the_command(name: str, value: object, expected: object) -> None:
    assert sent("reconstruct", **{name: value}) == {name: expected}


def test_defaults_and_empty_lists_are_not_sent() -> None:
    assert sent("reconstruct", center="auto", log=True, exclude=np.flatnonzero([0, 0])) == {}


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("rows", [2, 3]),
        ("rows", range(2, 4)),
        ("rows", np.array([2, 3])),
        ("rows", (1.5, 3)),
        ("exclude", np.array([True, False])),
        ("center", float("nan")),
        ("center", np.array([30.0, 31.0])),
        ("center", np.ma.masked),
        ("center", True),
        ("rings", 1),
        ("ring_width", -1),
        ("out", 3),
        ("angles", (0, 180)),
    ],
)
def test_bad_input_names_its_keyword(gpu: Session, scan: Scan, name: str, value: Any) -> None:
    with pytest.raises(ValueError, match=name) as raised:
        gpu.reconstruct(scan.path, **{name: value})
    assert isinstance(raised.value, InputError)
    assert pickle.loads(pickle.dumps(raised.value)).field == name
    assert "--" not in str(raised.value)


def test_a_seed_that_has_lost_digits_is_refused(gpu: Session) -> None:
    with pytest.raises(InputError, match="seed"):
        gpu.slime(size=2, seed=float(2**53 + 1), world=True)  # type: ignore[arg-type]


def test_messages_call_options_by_their_keywords() -> None:
    message = "Add --no-log, --ring-width 5 or --rings. See --rows 2:6, --json and `a --bin 2`."
    assert with_keywords(message, keywords_of("reconstruct")) == (
        "Add `log=False`, `ring_width=5` or `rings=True`. See `rows` 2:6, --json and `a --bin 2`."
    )


def test_a_notice_is_a_warning_at_the_callers_line(gpu: Session, scan: Scan) -> None:
    with pytest.warns(beambench.Notice, match="radians") as caught:
        result = gpu.reconstruct(scan.path, center=33.2, angles=np.radians(scan.angles))
    assert [str(warning.message) for warning in caught][-1:] == result.notices
    assert {warning.filename for warning in caught} == {__file__}


def test_a_warning_may_be_made_an_error(gpu: Session, scan: Scan) -> None:
    with warnings.catch_warnings(), pytest.raises(beambench.Notice, match="radians"):
        warnings.filterwarnings("error", ".*radians", beambench.Notice)
        gpu.reconstruct(scan.path, center=33.2, angles=np.radians(scan.angles))
    assert gpu.reconstruct(scan.path, center=33.2).volume.shape == (4, 64, 64)


def test_a_failed_check_raises_with_its_result(monkeypatch: pytest.MonkeyPatch) -> None:
    Path("file").touch()
    monkeypatch.setenv("BEAMBENCH_HOME", str(Path("file/home").absolute()))
    with Session(history=False) as session, pytest.raises(beambench.JobError) as raised:
        session.doctor(engine="slime")
    assert raised.value.result is not None
    assert "failed" in {check["status"] for check in raised.value.result.checks}


def test_a_single_frame_takes_a_number_as_its_monitor(
    gpu: Session, frames: Array, poni: Path
) -> None:
    halved = gpu.integrate(frames[0], poni=poni, monitor=2.0).intensity
    np.testing.assert_allclose(2 * halved, gpu.integrate(frames[0], poni=poni).intensity)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"sum": "no"}, '^`sum` must be true or false, not "no"'),
        ({"dark": 2.0}, "^`dark` must be a path or an array, not float"),
    ],
)
def test_a_value_of_the_wrong_kind_is_refused_in_plain_words(
    gpu: Session, frames: Array, poni: Path, options: dict[str, Any], words: str
) -> None:
    with pytest.raises(InputError, match=words):
        gpu.integrate(frames, poni=poni, **options)
