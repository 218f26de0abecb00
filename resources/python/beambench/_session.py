"""A process of the command that is kept from job to job."""

from __future__ import annotations

import contextlib
import math
import os
import threading
import uuid
import weakref
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
import numpy.typing as npt

from ._arguments import arrays_or_files, keywords_of, parameters_of
from ._arrays import as_array
from ._call import Call, OnProgress, Series, working_folder
from ._connection import Connection, find_command
from ._errors import InputError
from ._generated.jobs import Jobs
from ._memory import SharedBlock
from ._result import Result
from ._transfer import Upload
from ._types import File

_sessions: weakref.WeakSet[Session] = weakref.WeakSet()

# A forked child holds its parent's connections here, so that it never waits for their processes.
_inherited: list[Connection] = []


class Session(Jobs):
    """Runs jobs one at a time, and keeps the device and its compiled kernels between them.

    The process starts with the first job. It ends with `close`, a `with` block, or Python.

    Parameters
    ----------
    history
        A history file in place of your own, or False to record nothing.
    progress
        False for no bar, or a function that gets the stage, what is done and the total.
    command
        The beambench command; by default that in BEAMBENCH_COMMAND, or else on the PATH.
    """

    def __init__(
        self,
        *,
        history: bool | File = True,
        progress: bool | OnProgress = True,
        command: File | None = None,
    ) -> None:
        if isinstance(history, bool):
            self._flags = [] if history else ["--no-history"]
        else:
            self._flags = ["--history", os.path.abspath(history)]
        self._progress = progress
        self._command = command
        self._lock = threading.RLock()
        self._is_busy = False
        self._is_closed = False
        self._connection: Connection | None = None
        self._ending: weakref.finalize[[], Session] | None = None
        _sessions.add(self)

    def empty(self, shape: int | Sequence[int], dtype: npt.DTypeLike) -> npt.NDArray[Any]:
        """An array in shared memory, which this session's jobs read without a copy.

        That also holds for its views in C order, such as one frame of a stack.
        """
        lengths = tuple(int(length) for length in np.atleast_1d(shape))
        own_type = np.dtype(dtype)
        if own_type.kind not in "biuf":
            raise InputError(f"A shared array must hold real numbers, not {own_type}.", "dtype")
        with self._turn() as connection:
            size = math.prod(lengths) * own_type.itemsize
            return SharedBlock.allocate(size, connection.transfers.folder).array(lengths, own_type)

    def prepare_integration(
        self, example: npt.ArrayLike, **options: Any
    ) -> Callable[[npt.ArrayLike], Result]:
        """A function that integrates frame after frame, or stacks, without checking each anew.

        `integrate` looks at its frames for gaps, markers, the gain and the orientation, which takes
        far longer than the integration. This looks only at `example`, a frame or a stack, and
        takes all later frames alike, as the command does with those of one file.

        The options are those of `integrate`. Arrays and an integrator among them count as they are
        now, whatever happens to them later. The example, the options' values and the files that
        they name are checked by the function's first call.
        """
        keywords = keywords_of("integrate")
        for name in options:
            if name == "input" or name not in keywords:
                raise TypeError(
                    f"prepare_integration() got an unexpected keyword argument {name!r}"
                )
        unset = dict.fromkeys(keywords)
        fixed = parameters_of("integrate", unset | options)
        first = Upload("example", as_array("example", example))
        with self._turn() as connection:
            snapshot = connection.transfers.snapshot
            fixed |= {name: snapshot(own) for name, own in fixed.items() if isinstance(own, Upload)}
            series = Series(uuid.uuid4().hex, snapshot(first), working_folder())

        def integrate(frames: npt.ArrayLike) -> Result:
            return self._call(
                "integrate", fixed | {"input": arrays_or_files("input", frames)}, series
            )

        return integrate

    def close(self) -> None:
        """Ends the process, and cancels the job that another thread may be running."""
        self._is_closed = True
        self._disconnect()

    def __enter__(self) -> Session:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __reduce__(self) -> str:
        """Lets the package's functions be sent to the workers of `multiprocessing` or Dask."""
        if self is not SHARED:
            raise TypeError("A session cannot be pickled. Make one in each process.")
        return "SHARED"

    def _run(self, job: str, given: dict[str, Any]) -> Result:
        return self._call(job, parameters_of(job, given))

    def _call(
        self, job: str, parameters: dict[str, object], series: Series | None = None
    ) -> Result:
        call = Call(job, parameters, self._progress, series)
        with self._turn() as connection:
            return call.run(connection)

    @contextlib.contextmanager
    def _turn(self) -> Iterator[Connection]:
        """Waits for the jobs of other threads."""
        with self._lock:
            if self._is_busy:
                raise RuntimeError("A job cannot be started from within another of its session.")
            try:
                self._is_busy = True
                yield self._connected()
            finally:
                self._is_busy = False
                # Another thread may have closed it while the process was starting.
                if self._is_closed:
                    self._disconnect()

    def _connected(self) -> Connection:
        """Replaces a process that has died."""
        if self._is_closed:
            raise RuntimeError("This session has been closed.")
        connection = self._connection
        if connection is None or not connection.is_ready:
            self._disconnect()
            connection = Connection([find_command(self._command), "pipe", *self._flags])
            self._connection = connection
            self._ending = weakref.finalize(self, connection.close)
        return connection

    def _disconnect(self) -> None:
        ending, self._ending, self._connection = self._ending, None, None
        if ending is not None:
            ending()

    def _start_afresh(self) -> None:
        """In a forked child, which must neither use its parent's process nor keep that alive."""
        if self._connection is not None and self._ending is not None:
            self._ending.detach()
            self._connection.hang_up()
            _inherited.append(self._connection)
        self._connection = self._ending = None
        self._lock = threading.RLock()
        self._is_busy = False


def _after_fork() -> None:
    for session in _sessions:
        session._start_afresh()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_after_fork)

#: The session of the package's functions.
SHARED = Session()
