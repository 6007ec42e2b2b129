"""Decides where a path that the program names really goes.

A path into the project goes to the mirror. Any other path stays as it is, unless a save or the
removal of a model has *claimed* it: from then on it goes to the mirror too, in every process of the run.
"""

from __future__ import annotations

import enum
import functools
import glob
import itertools
import json
import os
import re
import sys
import threading
from typing import Any

from . import links, session
from .links import is_under

URL = re.compile(r"(?!ram:|file:)[a-z][a-z0-9+.-]*://")
MODEL_FILE = re.compile(r"(\.(keras|h5|hdf5|tflite|index|data-\d+-of-\d+)|(^|/)(saved_model\.pb|checkpoint))$")
# What TensorFlow and Keras add to the name that they are given.
COMPANION = r"(-\d+)?(\.index|\.meta|\.data-[\d?]+-of-[\d?]+|\.tmp\w*|_temp\w*|_\d+\.weights\.h5)?"
SAVED_MODEL_FILES = ("saved_model.pb", "fingerprint.pb")
FOLDERS_SEARCHED_FOR_MODELS = 200


class Use(enum.Enum):
    READ = enum.auto()
    INSPECT = enum.auto()  # looks at an entry without following a link
    LIST = enum.auto()
    CREATE = enum.auto()  # makes a new entry
    UPDATE = enum.auto()  # changes a file and keeps its content
    OVERWRITE = enum.auto()
    REMOVE = enum.auto()  # removes or replaces the entry
    FILL = enum.auto()  # writes files into a folder
    SAVE = enum.auto()
    CHECKPOINT = enum.auto()  # a save that also keeps a `checkpoint` file beside it


READING = (Use.READ, Use.INSPECT, Use.LIST)


class _SharedPaths:
    """Paths, with what lies below them, that all the processes of a run know of."""

    def __init__(self, file: str, suffixes: str) -> None:
        self._file = file
        self._suffixes = suffixes
        self._size = 0
        self._paths: list[str] = []
        self._pattern: re.Pattern[str] | None = None

    def add(self, path: str) -> None:
        if not self.covers(path):
            session.append_line(self._file, path)

    def covers(self, path: str) -> bool:
        self._refresh()
        return bool(self._pattern and self._pattern.match(path))

    def lie_below(self, folder: str) -> bool:
        self._refresh()
        return any(is_under(path, folder) for path in self._paths)

    def _refresh(self) -> None:
        file = os.path.join(session.FOLDER, self._file)
        size = os.path.getsize(file) if os.path.exists(file) else 0
        if size != self._size:
            with open(file, encoding="utf-8") as lines:
                self._paths = [json.loads(line) for line in lines]
            self._pattern = re.compile(f"({'|'.join(map(re.escape, self._paths))}){self._suffixes}(/|$)")
            self._size = size


_claims = _SharedPaths("claims.jsonl", COMPANION)
_temporary = _SharedPaths("temporary.jsonl", "")
_thread = threading.local()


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
    moved += os.sep if name.endswith(os.sep) else ""
    return os.fsencode(moved) if isinstance(path, bytes) else moved


def note_private_folder(path: str) -> None:
    """A new temporary folder holds no earlier model, and tools other than Python may need what is saved in it."""
    real = os.path.realpath(path)
    if is_under(real, _temporary_root()) and redirect(real) == real:
        _temporary.add(real)


def is_runs_own(path: str) -> bool:
    """Whether a file is in the mirror, or is a model in a temporary folder."""
    return is_under(path, session.settings().mirror) or (
        is_under(_real_folder(os.path.dirname(path)), _temporary_root()) and _holds_model(path, Use.REMOVE)
    )


def _temporary_root() -> str:
    return _real_folder(os.environ.get("TMPDIR") or "/tmp")


def in_project(path: str) -> bool:
    """Whether `path` is one of the project's real files, rather than of a Python environment kept there."""
    settings = session.settings()
    return (
        is_under(path, settings.root)
        and not is_under(path, os.path.dirname(session.FOLDER))
        and not any(is_under(path, prefix) for prefix in _environments())
    )


def _redirect(name: str, use: Use) -> str:
    mirror = session.settings().mirror
    if URL.match(name):
        real = "/" + name.replace("://", ":/", 1).rstrip("/")
    else:
        real = os.path.abspath(name[len("file://") :] if name.startswith("file://") else name)
        if is_under(real, mirror):
            _prepare(real, use)
            if use in (Use.SAVE, Use.CHECKPOINT) and not in_project(real[len(mirror) :]):
                _claim(real[len(mirror) :], use)
            return name
        if is_under(real, os.path.dirname(session.FOLDER)):
            return name
        real = _resolve(real, use)

    if not in_project(real):
        if _temporary.covers(real):
            return name
        if use in (Use.SAVE, Use.CHECKPOINT) or (
            use in (Use.OVERWRITE, Use.UPDATE, Use.REMOVE) and _holds_model(real, use)
        ):
            _claim(real, use)
        elif not _claims.covers(real):
            return mirror + real if _shows_claims(real, use) else name
        if URL.match(name):
            os.makedirs(os.path.dirname(mirror + real), exist_ok=True)
    if use is Use.INSPECT and os.path.realpath(mirror + real) == os.path.realpath(real):
        return name  # else a link from the mirror to the real file would seem to lead to itself
    _prepare(mirror + real, use)
    return mirror + real


def _resolve(path: str, use: Use) -> str:
    resolved = os.path.join(_real_folder(os.path.dirname(path)), os.path.basename(path))
    if use is not Use.REMOVE and os.path.islink(resolved) and in_project(os.path.realpath(resolved)):
        return os.path.realpath(resolved)
    return resolved


@functools.lru_cache(maxsize=4096)
def _real_folder(folder: str) -> str:
    # A link inside the project is part of the project, wherever it leads.
    return folder if in_project(folder) or folder.startswith(("/proc", "/dev")) else os.path.realpath(folder)


@functools.lru_cache(maxsize=None)
def _environments() -> list[str]:
    root = session.settings().root
    prefixes = {os.path.realpath(prefix) for prefix in (sys.prefix, sys.base_prefix)}
    return [os.path.join(prefix, "lib") if prefix == root else prefix for prefix in prefixes if is_under(prefix, root)]


def _claim(real: str, use: Use) -> None:
    mirror = session.settings().mirror
    links.own_parents(mirror + real, mirror)
    folder = os.path.dirname(real)
    if os.path.isdir(folder):
        os.makedirs(mirror + folder, exist_ok=True)
        _catch_up(folder)
    _claims.add(re.sub(r"\.weights\.json$", "", real) if use is Use.SAVE and real.endswith(".json") else real)
    _claims.add(real)
    if use is Use.CHECKPOINT:
        _claims.add(os.path.join(folder, "checkpoint"))


def _catch_up(folder: str) -> None:
    """Link what has appeared in a real folder since it was mirrored."""
    mirror = session.settings().mirror
    if not os.path.islink(mirror + folder):
        links.link_entries(folder, mirror + folder, lambda path: not _claims.covers(path))


def _shows_claims(real: str, use: Use) -> bool:
    """Whether a folder must be seen in the mirror, because redirected saves belong in it."""
    if use not in READING or not _claims.lie_below(real):
        return False
    mirrored = session.settings().mirror + real
    if not os.path.exists(real):
        return os.path.exists(mirrored)
    if use is Use.LIST:
        _catch_up(real)
    return use is Use.LIST


def _holds_model(path: str, use: Use) -> bool:
    if not os.path.isdir(path):
        return bool(MODEL_FILE.search(path)) and os.path.exists(path)
    folders = itertools.islice(os.walk(path), FOLDERS_SEARCHED_FOR_MODELS)
    return use is Use.REMOVE and any(MODEL_FILE.search(name) for _, _, names in folders for name in names)


def _prepare(path: str, use: Use) -> None:
    """Cut the links through which this use of a mirrored path would reach real files."""
    if use in READING:
        return
    mirror = session.settings().mirror
    links.own_parents(path, mirror)
    if use in (Use.UPDATE, Use.OVERWRITE, Use.SAVE):
        links.own_file(path, mirror, keep_content=use is Use.UPDATE)
    if use in (Use.FILL, Use.SAVE):
        links.own_parents(os.path.join(path, "entry"), mirror)
    # TensorFlow writes these from C++.
    if use is Use.CHECKPOINT:
        for file in (f"{path}.index", *glob.glob(f"{glob.escape(path)}.data-*")):
            links.own_file(file, mirror, keep_content=False)
    if use is Use.SAVE and os.path.isdir(path):
        for name in SAVED_MODEL_FILES:
            links.own_file(os.path.join(path, name), mirror, keep_content=False)
        _prepare(os.path.join(path, "variables", "variables"), Use.CHECKPOINT)
