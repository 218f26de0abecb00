"""Files in memory, through which arrays reach the command and come back."""

from __future__ import annotations

import contextlib
import ctypes
import functools
import io
import mmap
import os
import sys
import uuid
import weakref
from typing import Any

import numpy as np
import numpy.typing as npt

_CLOSE_ON_EXEC = 1

# On Windows such a file stays in memory if it can, and goes with the last process that has it open.
_TEMPORARY_FLAGS = sum(
    getattr(os, name, 0) for name in ("O_BINARY", "O_TEMPORARY", "O_SHORT_LIVED")
)


@functools.cache
def _c_library() -> ctypes.CDLL:
    return ctypes.CDLL(None, use_errno=True)


def _open_nameless() -> int:
    """By the C library, since conda's Python is built without `os.memfd_create`."""
    if sys.platform != "linux" or not hasattr(_c_library(), "memfd_create"):
        raise OSError("This system has no memfd_create.")
    descriptor: int = _c_library().memfd_create(b"beambench", _CLOSE_ON_EXEC)
    if descriptor < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    return descriptor


def _discard(stream: io.FileIO, name: str | None, owner: int) -> None:
    stream.close()
    # A forked child must leave its parent's files alone.
    if name is not None and os.getpid() == owner:
        with contextlib.suppress(OSError):
            os.remove(name)


class MemoryFile:
    """A file that lasts as long as this object.

    Without a `folder` it has no name in any file system, so that even a kill leaves nothing behind.
    """

    def __init__(self, folder: str | None) -> None:
        self.folder = folder
        self._name = None if folder is None else os.path.join(folder, uuid.uuid4().hex)
        if self._name is None:
            descriptor = _open_nameless()
        else:
            flags = os.O_RDWR | os.O_CREAT | os.O_EXCL | _TEMPORARY_FLAGS
            descriptor = os.open(self._name, flags, 0o600)
        self.stream = io.FileIO(descriptor, "r+")
        weakref.finalize(self, _discard, self.stream, self._name, os.getpid())

    @property
    def path(self) -> str:
        """By which the user's other processes can open it."""
        return self._name or f"/proc/{os.getpid()}/fd/{self.stream.fileno()}"

    @classmethod
    def holding(cls, text: str, folder: str | None) -> MemoryFile:
        file = cls(folder)
        file.stream.write(text.encode())
        return file


class SharedBlock(mmap.mmap):
    """A mapped `MemoryFile`. The arrays that lie in it keep it alive, and it keeps the file."""

    file: MemoryFile

    @classmethod
    def allocate(cls, size: int, folder: str | None) -> SharedBlock:
        file = MemoryFile(folder)
        size = max(size, 1)
        if sys.platform == "linux":
            # A lack of room is then an error here, and no SIGBUS at the first write.
            os.posix_fallocate(file.stream.fileno(), 0, size)
        else:
            file.stream.truncate(size)
        block = cls(file.stream.fileno(), size)
        block.file = file
        return block

    @staticmethod
    def under(array: npt.NDArray[Any]) -> SharedBlock | None:
        """The block that an array is a view of, if any."""
        owner: object = array
        while isinstance(owner, np.ndarray):
            owner = owner.base
        return owner if isinstance(owner, SharedBlock) else None

    def array(
        self, shape: tuple[int, ...], dtype: np.dtype[Any], offset: int = 0
    ) -> npt.NDArray[Any]:
        return np.ndarray(shape, dtype, buffer=self, offset=offset)

    def offset_of(self, array: npt.NDArray[Any]) -> int:
        return int(array.ctypes.data - self.array((1,), np.dtype(np.uint8)).ctypes.data)
