"""Progress in a terminal and in a notebook."""

import io
import os
from pathlib import Path
from typing import Any

import pytest
from jupyter_client.manager import KernelManager
from support import ENDLESS, Scan

import beambench
from beambench import Session


class Terminal(io.StringIO):
    def isatty(self) -> bool:
        return True


@pytest.mark.parametrize(("stream", "is_shown"), [(Terminal, True), (io.StringIO, False)])
def test_only_a_terminal_gets_a_bar_and_it_is_wiped_off(
    gpu: Session, scan: Scan, monkeypatch: pytest.MonkeyPatch, stream: Any, is_shown: bool
) -> None:
    screen = stream()
    monkeypatch.setattr("sys.stderr", screen)
    monkeypatch.setattr("beambench._progress._DELAY_SECONDS", 0)
    gpu.reconstruct(scan.path, center=33.2)
    lines = screen.getvalue().split("\r")
    assert (f"Reconstructing [{'#' * 24}] 100%" in map(str.strip, lines)) == is_shown
    assert "".join(lines[-2:]).strip() == ""


def test_a_notebook_shows_a_bar_and_its_stop_button_cancels() -> None:
    manager = KernelManager(transport="ipc", ip=str(Path("kernel").absolute()))
    manager.start_kernel(env=os.environ | {"PYTHONPATH": str(Path(beambench.__file__).parents[1])})
    client = manager.blocking_client()
    shown: list[str] = []
    printed: list[str] = []

    def watch(message: dict[str, Any]) -> None:
        content = message["content"]
        if message["msg_type"] in ("display_data", "update_display_data"):
            shown.append(content["data"]["text/html"])
            if len(shown) == 1:
                manager.interrupt_kernel()
        if message["msg_type"] == "stream" and content["name"] == "stdout":
            printed.append(content["text"])

    try:
        client.start_channels()
        client.wait_for_ready(timeout=120)
        search = f"import beambench; beambench.slime(**{ENDLESS})"
        reply = client.execute_interactive(
            search, output_hook=watch, timeout=120, stop_on_error=False
        )
        assert reply["content"]["ename"] == "KeyboardInterrupt"
        assert shown[0].startswith("<progress")
        assert shown[-1] == ""

        lines = "print(beambench.lines('Si').d_A.size > 0)"
        client.execute_interactive(lines, output_hook=watch, timeout=120)
        assert "".join(printed).strip() == "True"
    finally:
        client.stop_channels()
        manager.shutdown_kernel(now=True)
