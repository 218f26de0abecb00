"""Moves a job's arrays into shared memory, and its results out of it."""

from __future__ import annotations

import os
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any

import numpy as np
import numpy.typing as npt

from ._arrays import sent_type
from ._errors import InputError, JobError
from ._memory import MemoryFile, SharedBlock

_MIB = 2**20
_ALIGNMENT_BYTES = 64
# Fresh pages take longer than the copy into them, so a block up to this size serves the next call.
_KEPT_BYTES = 512 * _MIB
_PIECE_BYTES = 64 * _MIB
# One thread is slower than memory, but a second pays only for so much of a copy.
_THREAD_BYTES = 8 * _MIB
_MOST_THREADS = 8


@dataclass(frozen=True, eq=False)
class Upload:
    """An array among a job's parameters. `name` is its option's."""

    name: str
    array: npt.NDArray[Any]


def _aligned(size: int) -> int:
    return -(-size // _ALIGNMENT_BYTES) * _ALIGNMENT_BYTES


def _describe(block: SharedBlock, array: npt.NDArray[Any]) -> dict[str, Any]:
    return {
        "file": block.file.path,
        "offset": block.offset_of(array),
        "type": array.dtype.name,
        "shape": array.shape,
    }


def _copy_piece(source: npt.NDArray[Any], target: npt.NDArray[Any]) -> None:
    with np.errstate(all="ignore", over="raise"):
        np.copyto(target, source, casting="unsafe")


def _copy_in_threads(source: npt.NDArray[Any], target: npt.NDArray[Any]) -> None:
    threads = min(target.nbytes // _THREAD_BYTES, os.cpu_count() or 1, _MOST_THREADS)
    if threads < 2:
        _copy_piece(source, target)
        return
    axis = next((axis for axis, length in enumerate(target.shape) if length >= 4 * threads), 0)
    sources, targets = (np.array_split(array, threads, axis) for array in (source, target))
    with ThreadPoolExecutor(threads) as pool:
        list(pool.map(_copy_piece, sources, targets))


def _copy(upload: Upload, target: npt.NDArray[Any]) -> None:
    try:
        _copy_in_threads(upload.array, target)
    except FloatingPointError:
        message = f"`{upload.name}` has values that are too large for {target.dtype}."
        raise InputError(message, upload.name) from None


class Transfers:
    """The shared memory of one connection, which serves one job at a time."""

    def __init__(self, folder: str | None) -> None:
        self.folder = folder
        self.results = MemoryFile(folder)
        self._block: SharedBlock | None = None

    def share(self, uploads: list[Upload]) -> dict[Upload, dict[str, Any]]:
        """Gives where the command finds each array. They stay there until `release`."""
        places = {}
        offsets = {}
        size = 0
        for upload in uploads:
            array, dtype = upload.array, sent_type(upload.array)
            block = SharedBlock.under(array)
            is_plain = array.flags.c_contiguous and array.dtype == dtype
            if block is not None and block.file.folder == self.folder and is_plain:
                places[upload] = _describe(block, array)
            else:
                offsets[upload] = size
                size += _aligned(array.size * dtype.itemsize)

        for upload, offset in offsets.items():
            block = self._block_of(size)
            target = block.array(upload.array.shape, sent_type(upload.array), offset)
            _copy(upload, target)
            places[upload] = _describe(block, target)
        return places

    def snapshot(self, upload: Upload) -> Upload:
        """A copy in shared memory of its own, which later jobs read where it is."""
        array, dtype = upload.array, sent_type(upload.array)
        copy = SharedBlock.allocate(array.size * dtype.itemsize, self.folder).array(
            array.shape, dtype
        )
        _copy(upload, copy)
        return Upload(upload.name, copy)

    def fetch(self, places: Mapping[str, Mapping[str, Any]]) -> dict[str, npt.NDArray[Any]]:
        """The result's arrays, as ordinary ones that own their memory."""
        arrays = {name: np.empty(place["shape"], place["type"]) for name, place in places.items()}
        for name in sorted(places, key=lambda name: -places[name]["offset"]):
            if arrays[name].size > 0:
                self._move(places[name]["offset"], arrays[name].reshape(-1).view(np.uint8))
        return arrays

    def release(self) -> None:
        self.results.stream.truncate(0)
        if self._block is not None and len(self._block) > _KEPT_BYTES:
            self._block = None

    def _block_of(self, size: int) -> SharedBlock:
        if self._block is None or len(self._block) < size:
            self._block = None
            self._block = SharedBlock.allocate(size, self.folder)
        return self._block

    def _move(self, offset: int, target: npt.NDArray[np.uint8]) -> None:
        """Goes backwards and cuts the file off behind it, so that no volume is held twice."""
        stream = self.results.stream
        for start in reversed(range(0, len(target), _PIECE_BYTES)):
            piece = target[start : start + _PIECE_BYTES]
            stream.seek(offset + start)
            if stream.readinto(piece.data) != len(piece):
                raise JobError("The result has not arrived whole.")
            stream.truncate(offset + start)
