"""A change set for a terminal: in colour, and with notebooks shown by cell."""

import difflib
from collections.abc import Iterator
from pathlib import Path

from savemend.sources.changes import Change, ChangeSet, relative
from savemend.sources.notebook import Notebook
from savemend_workflows.reports.terminal import Terminal, Tone, inert

_TONES: dict[str, Tone] = {"@": "faint", "-": "removed", "+": "added"}


def describe(changes: ChangeSet, cwd: Path, terminal: Terminal) -> str:
    lines = []
    for title, hunks in (part for change in changes for part in parts(change, cwd)):
        lines.append(terminal.paint(inert(title), "strong"))
        lines += [terminal.paint(inert(line), _TONES[line[0]]) if line[0] in _TONES else inert(line) for line in hunks]
        lines.append("")
    return "".join(f"{line}\n" for line in lines)


def parts(change: Change, cwd: Path) -> Iterator[tuple[str, list[str]]]:
    """The title and the hunks of a file, or of each changed cell of a notebook."""
    name = relative(change.path, cwd)
    if isinstance(change.old, Notebook) and isinstance(change.new, Notebook):
        old, new = change.old.cells, change.new.cells
        yield from ((f"{name}:cell {n}", _hunks(old[n], new[n])) for n in old if old[n] != new[n])
    else:
        yield name, _hunks(change.old.text, change.new.text)


def _hunks(old: str, new: str) -> list[str]:
    old_lines, new_lines = (text.removesuffix("\n").split("\n") for text in (old, new))
    return list(difflib.unified_diff(old_lines, new_lines, lineterm=""))[2:]
