"""What a job raises, and what it warns of."""

from __future__ import annotations

import inspect
import os
import warnings

from ._result import Result

_PACKAGE = os.path.dirname(__file__) + os.sep


class InputError(ValueError):
    """An option, a file or an array is at fault. `field` is the keyword to change, if any is."""

    def __init__(self, message: str, field: str | None = None) -> None:
        super().__init__(message)
        self.field = field


class JobError(RuntimeError):
    """A job has failed for another reason. `result` is what it has found all the same, if any."""

    def __init__(self, message: str, result: Result | None = None) -> None:
        super().__init__(message)
        self.result = result


class Notice(UserWarning):
    """What the command would print as a note, such as a correction that it has made."""


def warn(text: str) -> None:
    """Issues a notice at the line that has called this package."""
    level = 1
    frame = inspect.currentframe()
    while frame is not None and frame.f_code.co_filename.startswith(_PACKAGE):
        level += 1
        frame = frame.f_back
    warnings.warn(text, Notice, stacklevel=level)
