"""The life of the command's process. These tests look into Linux's /proc."""

import contextlib
import multiprocessing
import os
import signal
import subprocess
import sys
import textwrap
import threading
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import pytest
from support import ENDLESS, Array, assert_same_arrays, command, wait_until

import beambench
from beambench import JobError, Session
from beambench._connection import find_command

WITHOUT_MEMORY_FILES = """
import beambench._memory
def refuse(): raise OSError
beambench._memory._open_nameless = refuse
"""


def state_and_parent(pid: int | str) -> tuple[str, int]:
    try:
        state, parent = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[:2]
    except OSError:
        return "gone", 0
    return state, int(parent)


def have_ended(pids: list[int]) -> bool:
    return all(state_and_parent(pid)[0] in ("gone", "Z") for pid in pids)


def family_of(pid: int) -> list[int]:
    """A process and all below it."""
    names = [name for name in os.listdir("/proc") if name.isdigit()]
    children = [int(name) for name in names if state_and_parent(name)[1] == pid]
    return [pid, *(own for child in children for own in family_of(child))]


def processes_of(session: Session) -> list[int]:
    assert session._connection is not None
    return family_of(session._connection.pid)


@contextlib.contextmanager
def script(source: str, before: str = "") -> Iterator["subprocess.Popen[str]"]:
    """As a shell starts it, in a process group of its own. Its temporary files go to ./tmp."""
    Path("tmp").mkdir()
    package = Path(beambench.__file__).parents[1]
    variables = {"TMPDIR": str(Path("tmp").absolute()), "PYTHONPATH": str(package)}
    start = f"import beambench, os, signal, sys\nENDLESS = {ENDLESS}\n{before}\n"
    with subprocess.Popen(
        [sys.executable, "-u", "-c", start + textwrap.dedent(source)],
        env=os.environ | variables,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
        start_new_session=True,
    ) as child:
        try:
            yield child
        finally:
            child.kill()


def line_of(child: "subprocess.Popen[str]") -> str:
    assert child.stdout is not None
    line: str = child.stdout.readline()
    return line.strip()


def left_behind() -> list[str]:
    # The folder of the locks on devices is shared by all users, and stays.
    return [path.name for path in Path("tmp").iterdir() if "lock" not in path.name]


def test_ctrl_c_cancels_the_job_and_keeps_the_session() -> None:
    source = """
        # A shell's background job inherits an ignored SIGINT.
        signal.signal(signal.SIGINT, signal.default_int_handler)
        seen = []
        def show(stage, done, total):
            if total > 1 and not seen:
                seen.append(stage)
                print("running")
        with beambench.Session(progress=show) as gpu:
            gpu.devices()
            pid = gpu._connection.pid
            try:
                gpu.slime(**ENDLESS, out="hits.csv")
            except KeyboardInterrupt:
                print(gpu.lines("Si").d_A.size > 0, gpu._connection.pid == pid)
    """
    with script(source) as child:
        assert line_of(child) == "running"
        os.killpg(child.pid, signal.SIGINT)
        assert line_of(child) == "True True"
        assert child.wait() == 0
    assert not Path("hits.csv").exists()
    searches = [run for run in command("history")["runs"] if run["kind"] == "slime"]
    assert searches[0]["status"] == "cancelled"


@pytest.mark.parametrize("before", ["", WITHOUT_MEMORY_FILES], ids=["memory", "folder"])
def test_a_killed_python_leaves_no_process_and_no_file(before: str) -> None:
    source = """
        def show(stage, done, total):
            if total > 1:
                print("running")
                sys.stdin.read()
        gpu = beambench.Session(progress=show)
        shared = gpu.empty((100, 100), "u2")
        # A worker that outlives its parent must not keep the process alive.
        worker = os.fork()
        if worker == 0:
            sys.stdin.read()
            os._exit(0)
        print(worker)
        gpu.slime(**ENDLESS)
    """
    with script(source, before) as child:
        worker = int(line_of(child))
        assert line_of(child) == "running"
        pids = [pid for pid in family_of(child.pid) if pid != worker]
        assert len(pids) >= 3
        assert len(left_behind()) == (1 if before else 0)
        child.kill()
        wait_until(lambda: have_ended(pids))
        assert not have_ended([worker])
    assert left_behind() == []


def test_a_script_that_closes_nothing_ends_cleanly() -> None:
    with script("print(beambench.lines('Si').d_A.size > 0); input()") as child:
        assert line_of(child) == "True"
        pids = family_of(child.pid)
        child.communicate("\n")
        assert child.returncode == 0
    wait_until(lambda: have_ended(pids))


def test_arrays_pass_through_a_folder_if_memory_cannot_be_shared(
    gpu: Session, frames: Array, poni: Path, monkeypatch: pytest.MonkeyPatch
) -> None:
    expected = gpu.integrate(frames, poni=poni)
    of_another_session = gpu.empty(frames.shape, frames.dtype)
    of_another_session[:] = frames
    monkeypatch.setattr("beambench._memory._c_library", object)
    with Session() as session:
        assert_same_arrays(session.integrate(of_another_session, poni=poni), expected)
        assert_same_arrays(session.prepare_integration(frames, poni=poni)(frames), expected)
        assert session._connection is not None
        folder = Path(session._connection.transfers.folder or "none")
        assert folder.is_dir()
    assert not folder.exists()


def test_it_opens_no_port_and_no_more_files_from_call_to_call(
    gpu: Session, frames: Array, poni: Path
) -> None:
    def descriptors() -> list[str]:
        found = []
        for pid in [os.getpid(), *processes_of(gpu)]:
            for link in Path(f"/proc/{pid}/fd").glob("*"):
                with contextlib.suppress(OSError):
                    found.append(os.readlink(link))
        return found

    results = [gpu.integrate(frames, poni=poni)]
    before = descriptors()
    results += [gpu.integrate(frames, poni=poni) for _ in range(10)]
    after = descriptors()
    assert sum("memfd:beambench" in name for name in after) in range(1, len(before))
    assert len(after) < len(before) + 10

    tables = [Path("/proc/net", name) for name in ("tcp", "tcp6", "udp", "udp6")]
    rows = [row for table in tables if table.exists() for row in table.read_text().splitlines()[1:]]
    assert {f"socket:[{row.split()[9]}]" for row in rows}.isdisjoint(after)


@pytest.mark.parametrize(("victim", "message"), [(0, "status -9"), (1, "was killed")])
def test_a_process_that_dies_costs_one_job(victim: int, message: str) -> None:
    killed: list[int] = []

    def kill(stage: str, done: float, total: float) -> None:
        if not killed:
            killed.append(processes_of(session)[victim])
            os.kill(killed[0], signal.SIGKILL)

    with Session(progress=kill) as session:
        with pytest.raises(JobError, match=message):
            session.slime(**ENDLESS)
        assert session.lines("Si").d_A.size > 0


def test_closing_ends_the_job_of_another_thread() -> None:
    is_running = threading.Event()
    session = Session(progress=lambda *progress: is_running.set())
    with ThreadPoolExecutor() as threads:
        search = threads.submit(partial(session.slime, **ENDLESS))
        is_running.wait()
        pids = processes_of(session)
        session.close()
        with pytest.raises(JobError, match="session"):
            search.result()
    wait_until(lambda: have_ended(pids))
    with pytest.raises(RuntimeError, match="closed"):
        session.devices()


def test_threads_and_forked_workers_get_their_own_results(frames: Array, poni: Path) -> None:
    integrate = partial(beambench.integrate, poni=poni)
    expected = [integrate(frame) for frame in frames]
    with multiprocessing.get_context("fork").Pool(1) as workers:
        forked = workers.map(integrate, frames)
    with ThreadPoolExecutor(3) as threads:
        threaded = list(threads.map(integrate, frames))
    for found, own in zip(forked + threaded, expected * 2, strict=True):
        assert_same_arrays(found, own)


def test_a_wrapper_may_print_a_greeting() -> None:
    wrapper = Path("wrapper").absolute()
    wrapper.write_text(f'#!/bin/sh\necho Welcome\nexec "{find_command(None)}" "$@"\n')
    wrapper.chmod(0o755)
    with Session(command=wrapper) as session:
        assert session.lines("Si").d_A.size > 0


def test_a_command_that_is_missing_or_of_another_protocol(monkeypatch: pytest.MonkeyPatch) -> None:
    with pytest.raises(JobError, match="absent was not found"):
        Session(command="./absent").devices()
    monkeypatch.setattr("beambench._connection.PROTOCOL", 99)
    with pytest.raises(JobError, match="speaks protocol 1 and not 99"):
        Session().devices()
