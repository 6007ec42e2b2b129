"""Decides where a path that the program names really goes."""

from __future__ import annotations

import functools
import glob
import os
import re
import threading
from typing import Any

from ..core import session
from .overlay import READING, Overlay
from .overlay import Use as Use

URL = re.compile(r"(?!ram:|file:)[a-z][a-z0-9+.-]*://")
# An absolute path among other text. It is no part of a longer word, a variable's expansion or a URL.
ABSOLUTE_PATH = re.compile(r"""(?<![\w./~})*?\]:$\\-])/[^\s"'`:;,&|<>()$*?\[\]{}\\]+""")

_thread = threading.local()


@functools.lru_cache(maxsize=None)
def overlay() -> Overlay:
    settings = session.settings()
    return Overlay(settings.mirror, settings.root, os.path.dirname(session.FOLDER), settings.allowed)


def redirect(path: Any, use: Use = Use.READ) -> Any:
    """The path to use instead, or the very same object if there is no need."""
    if getattr(_thread, "busy", False) or not isinstance(path, (str, bytes, os.PathLike)):
        return path
    _thread.busy = True  # the file functions used below are themselves redirected
    try:
        name = os.fsdecode(path)
        moved = _redirect(name, use) if name and not name.startswith("ram://") else name
    except (FileNotFoundError, ValueError):  # no working directory, or a NUL: the real call reports it
        return path
    finally:
        _thread.busy = False
    if moved == name:
        return path
    moved += os.sep if name.endswith(os.sep) and not moved.endswith(os.sep) else ""
    return os.fsencode(moved) if isinstance(path, bytes) else moved


def without_redirection(function: Any, *args: Any) -> Any:
    was_busy, _thread.busy = getattr(_thread, "busy", False), True
    try:
        return function(*args)
    finally:
        _thread.busy = was_busy


def redirect_words(text: str) -> str:
    """Point a command's absolute paths at the mirror where the run has a version of its own."""

    def moved(match: re.Match[str]) -> str:
        # A regular expression or an XPath can look like a path, but its first folder doesn't exist.
        is_path = os.path.isdir("/" + match[0].split("/")[1])
        return str(redirect(match[0])) if is_path else match[0]

    return ABSOLUTE_PATH.sub(moved, text)


def _redirect(name: str, use: Use) -> str:
    if URL.match(name):
        return _redirect_remote(name, use)
    local = name[len("file://") :] if name.startswith("file://") else name
    moved = overlay().redirect(local, use)
    return name if moved == local else moved


def _redirect_remote(url: str, use: Use) -> str:
    path = f"{overlay().mirror}/{url.replace('://', ':/', 1).rstrip('/')}"
    if use in READING:
        is_written = os.path.exists(path) or glob.glob(f"{glob.escape(path)}.index")
        return path if is_written else url
    os.makedirs(os.path.dirname(path), exist_ok=True)
    return path
