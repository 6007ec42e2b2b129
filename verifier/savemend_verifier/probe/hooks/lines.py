"""Reports which lines of the rewritten files run."""

from __future__ import annotations

import contextlib
import functools
import os
import sys
import threading
from types import FrameType
from typing import Any, Iterator

from ..core import frames, session

_traced_files: dict[str, bool] = {}
_seen: set[tuple[str, int, frames.Place | None]] = set()


def install() -> None:
    if session.settings().traced:
        threading.settrace(_on_call)
        sys.settrace(_on_call)


@contextlib.contextmanager
def paused() -> Iterator[None]:
    tracing = sys.gettrace() is _on_call
    if tracing:
        sys.settrace(None)
    try:
        yield
    finally:
        if tracing:
            sys.settrace(_on_call)


def _on_call(frame: FrameType, event: str, argument: Any) -> Any:
    filename = frame.f_code.co_filename
    traced = _traced_files.get(filename)
    if traced is None:
        if "__autograph_generated_file" in filename and filename not in frames.translated_lines:
            return None  # AutoGraph is still loading it
        sources = {source for source, _ in frames.translated_lines.get(filename, {}).values()} or {filename}
        places = filter(None, (frames.users_place(source, 1) for source in sources))
        traced = _traced_files[filename] = any(_rewritten_file(place.path) for place in places)
    return _on_line if traced else None


def _on_line(frame: FrameType, event: str, argument: Any) -> Any:
    filename = frame.f_code.co_filename
    key = (filename, frame.f_lineno, frames.cells.get(filename))  # cells with one text have one name
    if event == "line" and key not in _seen:
        _seen.add(key)
        place = frames.users_place(filename, frame.f_lineno)
        if place and _rewritten_file(place.path):
            session.emit("line", path=_rewritten_file(place.path), line=place.line, cell=place.cell)
    return _on_line


@functools.lru_cache(maxsize=None)
def _rewritten_file(filename: str) -> str | None:
    path = os.path.realpath(filename)
    return path if path in session.settings().traced else None
