"""Notes about the program's objects, kept outside them so that Keras never tracks, saves or copies one."""

from __future__ import annotations

import contextlib
import weakref
from typing import Any, Generic, TypeVar

Note = TypeVar("Note")


class SideTable(Generic[Note]):
    """Keyed by identity, since variables are unhashable. It keeps no object alive."""

    def __init__(self) -> None:
        self._entries: dict[int, tuple[weakref.ref[Any], Note]] = {}

    def get(self, key: Any) -> Note | None:
        entry = self._entries.get(id(key))
        return entry[1] if entry and entry[0]() is key else None

    def set(self, key: Any, note: Note) -> None:
        entries, identity = self._entries, id(key)
        with contextlib.suppress(TypeError):  # not weakly referenceable
            entries[identity] = (weakref.ref(key, lambda _: entries.pop(identity, None)), note)

    def objects(self) -> list[Any]:
        alive = (reference() for reference, _ in self._entries.copy().values())
        return [key for key in alive if key is not None]
