"""Finds the user's own line in a stack or a traceback."""

from __future__ import annotations

import functools
import os
import re
import sys
import traceback
from types import FrameType
from typing import Any, Iterator, NamedTuple

from . import patching, secrets, session

LIBRARY_FOLDERS = (os.path.dirname(os.__file__) + os.sep, session.BOOT + os.sep)
INSTALLED = re.compile(r"/(site|dist)-packages/|/__autograph_generated_file|/ipykernel_\d+/|/bin/[^/.]+$")
QUOTED_LINE = re.compile(r'File "([^"]+)", line (\d+)')
LONGEST_ERROR = 400


class Place(NamedTuple):
    path: str
    line: int
    cell: int | None = None  # in a notebook, where lines count from the cell's start


# AutoGraph runs a translation of the user's function from a temporary file.
translated_lines: dict[str, dict[int, tuple[str, int]]] = {}
# IPython compiles each cell under a made-up name. None for a cell that is in no known notebook.
cells: dict[str, Place | None] = {}


def install() -> None:
    patching.wrap_on_import("tensorflow.python.autograph.impl.api", "_convert_actual", _remember_translation)


def _remember_translation(convert: patching.Function, *args: Any, **kwargs: Any) -> Any:
    function = convert(*args, **kwargs)
    if function.__code__.co_filename not in translated_lines:
        translated_lines[function.__code__.co_filename] = {
            line.lineno: (origin.loc.filename, origin.loc.lineno) for line, origin in function.ag_source_map.items()
        }
    return function


def is_users(filename: str) -> bool:
    return filename in cells or _is_users_file(filename)


@functools.lru_cache(maxsize=None)
def _is_users_file(filename: str) -> bool:
    return not (
        filename.startswith("<")
        or not filename.endswith(".py")
        or INSTALLED.search(filename)
        or filename.startswith(LIBRARY_FOLDERS)
    )


def users_place(filename: str, line: int) -> Place | None:
    filename, line = translated_lines.get(filename, {}).get(line, (filename, line))
    if filename in cells:
        start = cells[filename]
        return start and start._replace(line=start.line + line - 1)
    return Place(os.path.abspath(filename), line) if is_users(filename) else None


def stack() -> Iterator[FrameType]:
    frame: FrameType | None = sys._getframe(1)
    while frame is not None:
        yield frame
        frame = frame.f_back


def current_place() -> Place | None:
    return next(filter(None, (users_place(frame.f_code.co_filename, frame.f_lineno) for frame in stack())), None)


def definition_place(function: Any) -> Place | None:
    code = getattr(function, "__code__", None)
    return users_place(code.co_filename, code.co_firstlineno) if code else None


def error_place(error: BaseException) -> Place | None:
    """The user's innermost line. AutoGraph and the parser give theirs in the message."""
    if isinstance(error, SyntaxError) and error.filename and error.lineno:
        return users_place(error.filename, error.lineno)
    lines = [(frame.f_code.co_filename, line) for frame, line in traceback.walk_tb(error.__traceback__)]
    if "in user code" in _text(error):
        lines += [(name, int(line)) for name, line in QUOTED_LINE.findall(_text(error))]
    return next(filter(None, (users_place(*line) for line in reversed(lines))), None)


def describe(error: BaseException) -> str:
    """The error without the tracebacks, configs and argument lists that TensorFlow and Keras put in messages."""
    # Before the text is cut, which could leave half of a secret.
    text = secrets.masked(_text(error), secrets.in_environment(os.environ.items()))
    text = text.rpartition("Exception encountered: ")[2]
    text = re.split(r"\n\s*(?:Call a|A)rguments received by|Full object config:|List of objects that could not", text)[
        0
    ]
    text = re.sub(
        r'(?m)^\s*File ".*\n(?: {6,}.*\n)?|in user code:|Detected at node .*|\[\[\{\{node .*|\[Op:.*', "", text
    )
    text = " ".join(re.sub(r"Node: '\S+'|<stack traces unavailable>", "", text).split())
    if len(text) > LONGEST_ERROR:
        text = text[:LONGEST_ERROR] + "..."
    name = type(error).__name__
    return f"{name}: {text}" if text and not text.startswith(name) else text or name


def _text(error: BaseException) -> str:
    try:
        return str(error)
    except Exception:
        return ""


def fields(place: Place | None) -> dict[str, Any]:
    return place._asdict() if place else dict.fromkeys(Place._fields)
