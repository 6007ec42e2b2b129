"""Tells which cell of which notebook a kernel is running.

The kernel gets only a cell's text. So the text is looked up in the notebooks that the run's processes have read.
"""

from __future__ import annotations

import contextlib
import json
import os
from typing import Any, Iterator

from . import frames, patching, session
from .frames import Place

OPENED = "notebooks.jsonl"

_ran: list[Place] = []  # where each recognised cell starts


def install() -> None:
    patching.wrap_on_import("IPython.core.compilerop", "CachingCompiler.cache", _on_cell)


def note_read(path: Any) -> None:
    if isinstance(path, (str, bytes, os.PathLike)) and os.fsdecode(path).endswith(".ipynb"):
        with contextlib.suppress(OSError):
            session.append_line(OPENED, os.path.abspath(os.fsdecode(path)))


def _on_cell(cache: patching.Function, *args: Any, **kwargs: Any) -> Any:
    arguments = patching.Arguments(cache, args, kwargs)
    filename = arguments.call()
    start = frames.cells[filename] = _start_of(arguments.get("raw_code") or arguments.get(arguments.names[1]))
    if start:
        _ran.append(start)
    return filename


def _start_of(code: str) -> Place | None:
    """Where several cells have this text, the next one in the notebook that has been running."""
    matches = [place for path in _opened() for place in _matches(code.strip(), path)]
    last = _ran[-1] if _ran else Place("", 0)
    same_notebook = [place for place in matches if place.path == last.path]
    later = [place for place in same_notebook if (place.cell or 0) > (last.cell or 0)]
    return next(iter(later or same_notebook or matches), None)


def _opened() -> list[str]:
    """The latest first."""
    with contextlib.suppress(OSError), open(os.path.join(session.FOLDER, OPENED), encoding="utf-8") as lines:
        return list(dict.fromkeys(reversed([json.loads(line) for line in lines])))
    return []


def _matches(code: str, path: str) -> Iterator[Place]:
    for number, source in _code_cells(path).items():
        # IPython drops leading blank lines, and %%capture runs the rest of its cell as a cell.
        if code and (source.lstrip() == code or (source.startswith("%%") and source.endswith(code))):
            yield Place(path, source.count("\n", 0, len(source) - len(code)) + 1, number)


_cells_by_path: dict[str, dict[int, str]] = {}


def _code_cells(path: str) -> dict[int, str]:
    if path not in _cells_by_path:
        _cells_by_path[path] = {}
        # Through a descriptor, so that this read doesn't count as the program's.
        with contextlib.suppress(OSError, ValueError, LookupError, TypeError), open(
            os.open(path, os.O_RDONLY), "rb"
        ) as file:
            _cells_by_path[path] = code_cells(file.read())
    return _cells_by_path[path]


def code_cells(content: bytes) -> dict[int, str]:
    """The text of each code cell, by its number among all the cells, from 1."""
    cells = enumerate(json.loads(content)["cells"], start=1)
    return {number: "".join(cell["source"]).rstrip() for number, cell in cells if cell["cell_type"] == "code"}
