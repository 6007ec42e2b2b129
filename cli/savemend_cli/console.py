"""Writes reports and progress to the terminal."""

import shutil
import sys
import time
from typing import Any

import click

from savemend_workflows.outcome import Outcome
from savemend_workflows.reports import json_report, text
from savemend_workflows.reports.terminal import Terminal, Tone, inert, inert_lines

_STYLES: dict[Tone, dict[str, Any]] = {
    "bad": {"fg": "red", "bold": True},
    "good": {"fg": "green", "bold": True},
    "unsure": {"fg": "yellow", "bold": True},
    "strong": {"bold": True},
    "faint": {"fg": "blue"},
    "removed": {"fg": "red"},
    "added": {"fg": "green"},
}
_QUIET_SECONDS = 0.5


def terminal() -> Terminal:
    width = min(shutil.get_terminal_size().columns, 120) if sys.stdout.isatty() else None
    return Terminal(lambda words, tone: click.style(words, **_STYLES[tone]), width)


class Console:
    def __init__(self) -> None:
        self._next_update = time.monotonic() + _QUIET_SECONDS
        self._showing = False

    def progress(self, done: int, total: int) -> None:
        if sys.stderr.isatty() and time.monotonic() >= self._next_update:
            self._next_update, self._showing = time.monotonic() + 0.1, True
            click.echo(f"\r\x1b[KChecking {done} of {total} candidate files", err=True, nl=False, color=True)

    def status(self, message: str) -> None:
        self._clear()
        click.echo(click.style(inert(message), dim=True), err=True)

    def report(self, outcome: Outcome, output_format: str) -> None:
        self._clear()
        if output_format == "json":
            results, remarks = text.Text(json_report.render(outcome), text.summary(outcome, terminal()))
        else:
            results, remarks = text.render(outcome, terminal())
        if outcome.piped is not None:
            click.echo(results, nl=False, err=True)
            results = inert_lines(outcome.piped.decode(errors="replace")) if sys.stdout.isatty() else outcome.piped
        click.echo(results, nl=False)
        click.echo(remarks, nl=False, err=True)

    def _clear(self) -> None:
        if self._showing:
            click.echo("\r\x1b[K", err=True, nl=False, color=True)
            self._showing = False
