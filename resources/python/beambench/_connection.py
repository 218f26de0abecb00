"""The process of `beambench pipe`, and the lines of JSON that pass to and from it."""

from __future__ import annotations

import contextlib
import io
import itertools
import json
import os
import queue
import shutil
import subprocess
import sys
import tempfile
import threading
import uuid
from collections.abc import Callable, Sequence
from typing import Any, cast

from ._errors import JobError
from ._generated.tables import PROTOCOL
from ._memory import MemoryFile
from ._transfer import Transfers

Message = dict[str, Any]

_ENDINGS = ("done", "failed", "cancelled")
# On Windows, Ctrl-C cannot break into a wait.
_WAIT_SECONDS = 0.2
# The command gives a job three seconds to stop, and a driver may take some more.
_EXIT_SECONDS = 20
_SHOWN_ERROR_LINES = 5


def find_command(given: str | os.PathLike[str] | None) -> str:
    name = os.fspath(given or os.environ.get("BEAMBENCH_COMMAND") or "beambench")
    found = shutil.which(name)
    if found is None:
        raise JobError(
            f"The command {name} was not found. Install beambench so that it is on the PATH, "
            "or name it in the variable BEAMBENCH_COMMAND."
        )
    return found


def _apart_from_the_terminal() -> dict[str, Any]:
    """Ctrl-C must reach only Python, which cancels one job and keeps the process."""
    if sys.platform == "win32":
        return {"creationflags": subprocess.CREATE_NEW_PROCESS_GROUP | subprocess.CREATE_NO_WINDOW}
    else:
        return {"start_new_session": True}


class Connection:
    """The process ends when its input does: at `close`, or with this one, however that ends."""

    transfers: Transfers

    def __init__(self, words: Sequence[str]) -> None:
        self._replies: queue.SimpleQueue[Message | None] = queue.SimpleQueue()
        self._numbers = itertools.count()
        self._is_idle = threading.Event()
        self._is_idle.set()
        self._errors = tempfile.TemporaryFile()  # noqa: SIM115
        try:
            self._process = subprocess.Popen(
                words,
                bufsize=0,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=None if os.environ.get("BEAMBENCH_DEBUG") else self._errors,
                **_apart_from_the_terminal(),
            )
        except OSError as error:
            self._errors.close()
            raise JobError(f"The command {words[0]} cannot be started: {error}") from error
        self._input = cast(io.FileIO, self._process.stdin)
        # Only the main thread is interrupted, so with this one Ctrl-C never loses half a line.
        threading.Thread(target=self._read, name="beambench replies", daemon=True).start()
        try:
            self.transfers = Transfers(self._greet())
        except BaseException:
            self.close()
            raise

    @property
    def pid(self) -> int:
        return self._process.pid

    @property
    def is_ready(self) -> bool:
        return not self._input.closed and self._is_idle.is_set() and self._process.poll() is None

    def run(self, request: Message, listen: Callable[[Message | None], None]) -> Message:
        """Gives the reply that ends the job. An exception, as from Ctrl-C, first cancels it.

        `listen` gets the other replies, and None now and then while there are none.
        """
        number = next(self._numbers)
        self._is_idle.clear()
        self._send({"type": "run", "id": number, **request})
        try:
            while True:
                reply = self._receive()
                if reply is not None and reply["id"] != number:
                    continue
                if reply is not None and reply["type"] in _ENDINGS:
                    return reply
                listen(reply)
        except BaseException:
            self._cancel(number)
            raise

    def hang_up(self) -> None:
        """Closes this process's end of the input, and does not wait."""
        self._input.close()

    def close(self) -> None:
        self.hang_up()
        try:
            self._process.wait(_EXIT_SECONDS)
        except subprocess.TimeoutExpired:
            self._process.kill()
            self._process.wait()
        self._errors.close()

    def _greet(self) -> str | None:
        """Gives the folder for arrays, if the command cannot open this process's memory."""
        hello: Message = {"type": "hello", "protocol": PROTOCOL}
        with contextlib.suppress(OSError):
            text = uuid.uuid4().hex
            probe = MemoryFile.holding(text, None)
            hello["probe"] = {"file": probe.path, "text": text}
        self._send(hello)
        reply = None
        while reply is None:
            reply = self._receive()
        return reply.get("folder")

    def _cancel(self, number: int) -> None:
        """Waits for the job's end, since until then it may read its arrays and write files."""
        if self._is_idle.is_set() or self._input.closed:
            return
        self._send({"type": "cancel", "id": number})
        try:
            while not self._is_idle.wait(_WAIT_SECONDS):
                pass
        except BaseException:
            self.hang_up()
            raise

    def _send(self, request: Message) -> None:
        line = memoryview(f"{json.dumps(request, allow_nan=False)}\n".encode())
        try:
            while line:
                line = line[self._input.write(line) :]
        except (OSError, ValueError):
            # The process has gone or was closed, which `_receive` reports.
            pass
        except BaseException:
            # Nothing can follow half a line.
            self.hang_up()
            raise

    def _receive(self) -> Message | None:
        """None if nothing has come for a while."""
        try:
            reply = self._replies.get(timeout=_WAIT_SECONDS)
        except queue.Empty:
            return None
        if reply is None:
            raise self._ending()
        return reply

    def _ending(self) -> JobError:
        if self._input.closed:
            return JobError("The session was closed before the job had ended.")
        self._errors.seek(0)
        lines = self._errors.read().decode(errors="replace").splitlines()
        self.close()
        said = " ".join(lines[-_SHOWN_ERROR_LINES:])
        return JobError(
            f"beambench has ended with status {self._process.returncode}. {said}".strip()
        )

    def _read(self) -> None:
        try:
            with io.BufferedReader(cast(io.FileIO, self._process.stdout)) as lines:
                for line in lines:
                    # A site's wrapper around the command may print a greeting of its own.
                    if not line.startswith(b"{"):
                        continue
                    reply = json.loads(line)
                    if reply["type"] in _ENDINGS:
                        self._is_idle.set()
                    self._replies.put(reply)
        except ValueError:
            # The process has died in the middle of a line.
            pass
        finally:
            self._is_idle.set()
            self._replies.put(None)
