"""`os.scandir` without the mirror showing: `os.walk` and `rglob` enter no link, and stand-ins are links."""

from __future__ import annotations

import os
from typing import Any

from ..core.patching import Function
from . import links, paths


def scandir(original: Function, path: Any = None) -> Any:
    if path is None:
        return _Listing(original(), None)
    if isinstance(path, int):  # rmtree's way, which must not enter a stand-in
        return original(path)
    moved = paths.redirect(path, paths.Use.LIST)
    return _Listing(original(moved), None if moved is path else os.fspath(path))


class _Listing:
    def __init__(self, entries: Any, spelt_as: Any) -> None:
        self._entries = entries
        self._spelt_as = spelt_as

    def __iter__(self) -> _Listing:
        return self

    def __next__(self) -> Any:
        entry = next(self._entries)
        is_stand_in = entry.is_symlink() and bool(paths.without_redirection(links.original_of, os.fsdecode(entry)))
        if self._spelt_as is None and not is_stand_in:
            return entry
        path = entry.path if self._spelt_as is None else os.path.join(self._spelt_as, entry.name)
        return _Entry(entry, path, is_stand_in)

    def close(self) -> None:
        self._entries.close()

    def __enter__(self) -> _Listing:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


class _Entry:
    def __init__(self, entry: os.DirEntry[Any], path: Any, is_stand_in: bool) -> None:
        self._entry = entry
        self._is_stand_in = is_stand_in
        self.name = entry.name
        self.path = path

    def __getattr__(self, name: str) -> Any:
        return getattr(self._entry, name)

    def __fspath__(self) -> Any:
        return self.path

    def __repr__(self) -> str:
        return repr(self._entry)

    def is_symlink(self) -> bool:
        return not self._is_stand_in and self._entry.is_symlink()

    def is_dir(self, *, follow_symlinks: bool = True) -> bool:
        return self._entry.is_dir(follow_symlinks=follow_symlinks or self._is_stand_in)

    def is_file(self, *, follow_symlinks: bool = True) -> bool:
        return self._entry.is_file(follow_symlinks=follow_symlinks or self._is_stand_in)

    def stat(self, *, follow_symlinks: bool = True) -> os.stat_result:
        return self._entry.stat(follow_symlinks=follow_symlinks or self._is_stand_in)
