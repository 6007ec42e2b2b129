"""Remembers the user's line that made each layer, variable, table and summary writer."""

from __future__ import annotations

import contextlib
import itertools
from typing import Any, Iterator, NamedTuple

from . import activity, frames, kinds, patching
from .frames import Place
from .homes import LAYERS, TF_MODULE
from .sidetable import SideTable

VARIABLES = "tensorflow.python.ops.resource_variable_ops"
CONSTRUCTORS: list[tuple[str | tuple[str, ...], str]] = [
    (VARIABLES, "BaseResourceVariable"),
    ("keras.backend.common.variables", "Variable"),
    ("keras.backend.common.variables", "KerasVariable"),
    (LAYERS, "Layer"),
    (TF_MODULE, "Module"),
    (("tensorflow.python.trackable.resource", "tensorflow.python.training.tracking.resource"), "CapturableResource"),
    ("tensorflow.python.ops.summary_ops_v2", "_ResourceSummaryWriter"),
]


class Origin(NamedTuple):
    serial: int
    place: Place | None
    is_programs_own: bool


_origins: SideTable[Origin] = SideTable()
_serials = itertools.count()
_collections: list[list[Any]] = []


def install() -> None:
    for modules, name in CONSTRUCTORS:
        patching.wrap_on_import(modules, f"{name}.__init__", _record)


def _record(initialize: patching.Function, made: Any, /, *args: Any, **kwargs: Any) -> Any:
    # Each `assign` returns an _UnreadVariable, which is only a view of the real one.
    if type(made).__name__ != "_UnreadVariable" and _origins.get(made) is None:
        _origins.set(made, Origin(next(_serials), frames.current_place(), activity.is_programs_own()))
        for collection in _collections:
            collection.append(made)
    return initialize(made, *args, **kwargs)


def place_of(made: Any) -> Place | None:
    origin = _origins.get(made)
    return origin.place if origin else None


def serial_of(made: Any) -> int:
    origin = _origins.get(made)
    return origin.serial if origin else -1


def is_programs_own(made: Any) -> bool:
    origin = _origins.get(made)
    return origin is not None and origin.is_programs_own


def alive(*class_names: str) -> list[Any]:
    return [made for made in _origins.objects() if kinds.inherits(made, *class_names)]


def by_handle() -> dict[int, Any]:
    """The live variables, tables and writers, by the id of the handle that a traced function captures."""
    return {
        id(vars(made)[name]): made
        for made in alive("BaseResourceVariable", "CapturableResource", "_ResourceSummaryWriter")
        for name in ("_handle", "_resource_handle_value", "_resource")
        if vars(made).get(name) is not None
    }


@contextlib.contextmanager
def collecting() -> Iterator[list[Any]]:
    """Gather what is made inside the block."""
    _collections.append([])
    try:
        yield _collections[-1]
    finally:
        _collections.pop()
