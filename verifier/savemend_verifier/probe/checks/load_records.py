"""How the program loaded each file, left in the run's folder for the process that reloads it."""

from __future__ import annotations

import contextlib
import hashlib
import os
import pickle
from typing import Any, NamedTuple

from ..core import session
from ..mirror.paths import redirect

WEIGHTS_ONLY = ".weights-only"
PLACES = "load-places"


class Load(NamedTuple):
    options: dict[str, Any]
    custom_objects: bytes  # pickled
    registered: list[str]  # the keys of Keras's registry


def name_for(path: str) -> str:
    return "load-" + hashlib.sha256(os.fsencode(os.path.abspath(redirect(path)))).hexdigest()


def add_model_load(path: str, load: Load, place: tuple[str, int] | None) -> None:
    _add(name_for(path), load)
    _add(PLACES, place)


def add_weight_load(path: str, state: set[tuple[str, tuple[int, int]]]) -> None:
    _add(name_for(path) + WEIGHTS_ONLY, state)


def last_model_load(name: str) -> Load | None:
    return next(reversed(_read(name)), None)


def places_of_model_loads() -> set[tuple[str, int]]:
    return set(filter(None, _read(PLACES)))


def has_weight_load(name: str) -> bool:
    return bool(_read(name + WEIGHTS_ONLY))


def state_at_weight_loads(name: str) -> set[tuple[str, tuple[int, int]]]:
    return set().union(*_read(name + WEIGHTS_ONLY))


def _add(name: str, record: Any) -> None:
    with open(os.path.join(session.FOLDER, name), "ab", buffering=0) as file:
        file.write(pickle.dumps(record, protocol=4))


def _read(name: str) -> list[Any]:
    records = []
    with contextlib.suppress(FileNotFoundError, EOFError), open(os.path.join(session.FOLDER, name), "rb") as file:
        while True:
            records.append(pickle.load(file))
    return records
