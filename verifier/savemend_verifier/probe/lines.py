"""Reports which lines of the rewritten files run."""

from __future__ import annotations

import contextlib
import functools
import os
import sys
import threading
from types import FrameType
from typing import Any, Iterator

from . import frames, session

_traced_files: dict[str, bool] = {}
_seen: set[tuple[str, int]] = set()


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
        sources = {place.path for place in frames.translated_lines.get(filename, {}).values()} or {filename}
        traced = _traced_files[filename] = any(map(_rewritten_file, sources))
    return _on_line if traced else None


def _on_line(frame: FrameType, event: str, argument: Any) -> Any:
    key = (frame.f_code.co_filename, frame.f_lineno)
    if event == "line" and key not in _seen:
        _seen.add(key)
        filename, line = frames.translated_lines.get(key[0], {}).get(key[1], key)
        if _rewritten_file(filename):
            session.emit("line", path=_rewritten_file(filename), line=line)
    return _on_line


@functools.lru_cache(maxsize=None)
def _rewritten_file(filename: str) -> str | None:
    if not frames.is_users(filename):
        return None
    path = os.path.realpath(filename)
    return path if path in session.settings().traced else None
