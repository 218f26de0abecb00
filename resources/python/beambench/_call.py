"""One job, from its arguments to its result."""

from __future__ import annotations

import os
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeAlias

import numpy.typing as npt

from ._arguments import PoniText, keywords_of
from ._connection import Connection, Message
from ._errors import InputError, JobError, warn
from ._names import camel_case, snake_case, with_keywords
from ._progress import ProgressView
from ._result import Result
from ._transfer import Transfers, Upload

#: Gets the stage, how much of it is done, and how much there is.
OnProgress: TypeAlias = Callable[[str, float, float], object]


@dataclass(frozen=True)
class Series:
    """Integrations that are planned from one example, and differ only in their input."""

    name: str
    example: Upload
    #: The working folder when it began.
    folder: str


def working_folder() -> str:
    try:
        return os.getcwd()
    except FileNotFoundError:
        raise InputError("The working folder has been removed. Change to another.") from None


def _items_of(value: object) -> list[object]:
    return value if isinstance(value, list) else [value]


class Call:
    """`parameters` are by keyword, as `parameters_of` gives them."""

    def __init__(
        self,
        job: str,
        parameters: dict[str, object],
        progress: bool | OnProgress,
        series: Series | None = None,
    ) -> None:
        self._job = job
        self._parameters = parameters
        self._series = series
        self._on_progress = progress if callable(progress) else None
        self._view = ProgressView(progress is True)
        # The paths of integrators' files, by what messages call them.
        self._geometries: dict[str, str] = {}

    def run(self, connection: Connection) -> Result:
        transfers = connection.transfers
        try:
            ending = connection.run(self._request(transfers), self._listen)
            return self._result_of(ending, transfers)
        finally:
            self._view.clear()
            transfers.release()

    def _request(self, transfers: Transfers) -> Message:
        series = self._series
        values = [item for value in self._parameters.values() for item in _items_of(value)]
        uploads = [value for value in values if isinstance(value, Upload)]
        places = transfers.share([*uploads, series.example] if series else uploads)
        request: Message = {
            "job": self._job,
            "params": self._params(places, transfers.folder),
            "resultFile": transfers.results.path,
            "folder": series.folder if series else working_folder(),
        }
        if series:
            request["series"] = {"name": series.name, "example": places[series.example]}
        return request

    def _params(self, places: dict[Upload, Message], folder: str | None) -> dict[str, object]:
        """The parameters as they are sent, with a file for each array and geometry."""
        params: dict[str, object] = {}
        for name, value in self._parameters.items():
            items = _items_of(value)
            sent: list[object] = []
            for index, item in enumerate(items):
                if isinstance(item, PoniText):
                    label = f"<{name} integrator{f' {index}' if len(items) > 1 else ''}>"
                    self._geometries[label] = item.file_in(folder).path
                    sent.append(self._geometries[label])
                else:
                    sent.append(places[item] if isinstance(item, Upload) else item)
            params[camel_case(name)] = sent if isinstance(value, list) else sent[0]
        return params

    def _reworded(self, message: str) -> str:
        # The path of descriptor 1 is also the start of that of descriptor 10.
        for name, path in sorted(self._geometries.items(), key=lambda entry: -len(entry[1])):
            message = message.replace(path, name)
        return with_keywords(message, keywords_of(self._job))

    def _listen(self, reply: Message | None) -> None:
        if reply is not None and reply["type"] == "notice":
            self._view.clear()
            warn(self._reworded(reply["text"]))
        if reply is not None and reply["type"] == "progress":
            progress = reply["stage"], reply["done"], reply["total"]
            self._view.update(*progress)
            if self._on_progress is not None:
                self._on_progress(*progress)
        self._view.draw()

    def _result_of(self, ending: Message, transfers: Transfers) -> Result:
        if ending["type"] == "cancelled":
            raise JobError("The job was cancelled, because its session has ended.")
        if ending["type"] == "failed" and ending["badInput"]:
            field = snake_case(ending["field"]) if "field" in ending else None
            raise InputError(self._reworded(ending["error"]), field)
        if ending["type"] == "failed":
            raise JobError(self._reworded(ending["error"]))

        result = Result(
            arrays=self._shaped(transfers.fetch(ending["arrays"])),
            answer=ending["result"],
            outputs=[Path(path) for path in ending["outputs"]],
            notices=[self._reworded(text) for text in ending["notices"]],
            run=ending.get("run"),
            device=ending.get("device"),
            seconds=ending["seconds"],
            kernel_times=ending["kernelTimes"],
        )
        if "failure" in ending:
            raise JobError(self._reworded(ending["failure"]), result)
        return result

    def _shaped(self, arrays: dict[str, npt.NDArray[Any]]) -> dict[str, npt.NDArray[Any]]:
        """An image that came without an axis of frames gets its profile without one."""
        image = self._parameters.get("input")
        is_one_image = isinstance(image, Upload) and image.array.ndim == 2
        if self._job != "integrate" or not is_one_image or "frame" not in arrays:
            return arrays
        del arrays["frame"]
        return arrays | {name: arrays[name][0] for name in ("intensity", "sigma", "count")}
