"""Writes reports and progress to the terminal."""

import shutil
import sys
import time
from typing import Any, TextIO

import click

from savemend_workflows.outcome import Outcome
from savemend_workflows.reports import formats, text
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


def terminal(stream: TextIO | None = None) -> Terminal:
    width = min(shutil.get_terminal_size().columns, 120) if (stream or sys.stdout).isatty() else None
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
        self.say(click.style(inert(message), dim=True) + "\n")

    def say(self, words: str) -> None:
        self._clear()
        click.echo(words, err=True, nl=False)

    def report(self, outcome: Outcome, output_format: str) -> None:
        self._clear()
        if output_format in formats.FORMATS:
            results, remarks = text.Text(formats.render(outcome, output_format), text.summary(outcome, terminal()))
            if output_format == "github":  # whose runner looks for commands in standard error too
                remarks = remarks.replace("##[", "##\\[").replace("::", ":\\:")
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
