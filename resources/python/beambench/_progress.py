"""Shows a job's progress in a terminal or a notebook."""

from __future__ import annotations

import html
import importlib
import shutil
import sys
import time
from typing import Any

# A loop over quick jobs shows nothing.
_DELAY_SECONDS = 0.5
_BAR_CELLS = 24


class _TerminalBar:
    def __init__(self) -> None:
        self._width = 0

    def show(self, stage: str, share: float | None) -> None:
        line = stage
        if share is not None:
            cells = "#" * round(_BAR_CELLS * share)
            line += f" [{cells:<{_BAR_CELLS}}] {int(100 * share)}%"
        line = line[: shutil.get_terminal_size().columns - 1]
        self._write(f"\r{line:<{self._width}}")
        self._width = len(line)

    def clear(self) -> None:
        if self._width > 0:
            self._write(f"\r{'':<{self._width}}\r")
        self._width = 0

    def _write(self, text: str) -> None:
        sys.stderr.write(text)
        sys.stderr.flush()


class _NotebookBar:
    def __init__(self) -> None:
        self._handle: Any = None

    def show(self, stage: str, share: float | None) -> None:
        value = "" if share is None else f' value="{share:.3f}"'
        text = stage if share is None else f"{stage} {int(100 * share)}%"
        content = {
            "text/plain": text,
            "text/html": f"<progress{value}></progress> {html.escape(text)}",
        }
        if self._handle is None:
            display = importlib.import_module("IPython.display").display
            self._handle = display(content, raw=True, display_id=True)
        else:
            self._handle.update(content, raw=True)

    def clear(self) -> None:
        if self._handle is not None:
            self._handle.update({"text/plain": "", "text/html": ""}, raw=True)


def _bar_for_here() -> _TerminalBar | _NotebookBar | None:
    ipython = sys.modules.get("IPython")
    if ipython is not None and hasattr(ipython.get_ipython(), "kernel"):
        return _NotebookBar()
    return _TerminalBar() if sys.stderr is not None and sys.stderr.isatty() else None


class ProgressView:
    """One job's bar. Where there is neither a terminal nor a notebook, it shows nothing."""

    def __init__(self, is_wanted: bool) -> None:
        self._bar = _bar_for_here() if is_wanted else None
        self._began = time.monotonic()
        self._latest: tuple[str, float | None] | None = None
        self._shown: tuple[str, float | None] | None = None

    def update(self, stage: str, done: float, total: float) -> None:
        self._latest = (stage, done / total if total > 1 else None)

    def draw(self) -> None:
        if self._bar is None or self._latest is None or self._latest == self._shown:
            return
        if time.monotonic() - self._began >= _DELAY_SECONDS:
            self._bar.show(*self._latest)
            self._shown = self._latest

    def clear(self) -> None:
        if self._bar is not None:
            self._bar.clear()
        self._shown = None
