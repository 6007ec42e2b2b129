"""Finds the class to blame when a model reloads wrong, by comparing its layers' settings."""

from __future__ import annotations

import contextlib
import inspect
import re
from typing import Any, NamedTuple

from .. import frames, kinds, origins
from ..frames import Place
from . import objects

NOT_SETTINGS = ("name", "built", "stop_training", "stop_evaluating", "stop_predicting", "compiled", "jit_compile")


class LayerSettings(NamedTuple):
    kind: str
    place: Place | None
    values: dict[str, Any]


def settings_of(model: Any) -> list[LayerSettings]:
    layers = model._flatten_layers() if kinds.is_layer(model) else []
    places: dict[type, Place | None] = {}
    found = []
    for layer in layers:
        cls = type(layer)
        if not kinds.is_framework(cls):
            if cls not in places:
                places[cls] = _config_place(cls) or origins.place_of(layer)
            found.append(LayerSettings(cls.__name__, places[cls], _plain_attributes(layer)))
        elif kinds.inherits(layer, "Lambda"):
            found.append(LayerSettings(cls.__name__, origins.place_of(layer), {}))
    return found


def changed_setting(saved: list[LayerSettings], loaded: Any) -> tuple[str, Place | None] | None:
    unmatched = list(loaded._flatten_layers()) if kinds.is_layer(loaded) else []
    for before in saved:
        position = next((i for i, layer in enumerate(unmatched) if type(layer).__name__ == before.kind), None)
        if position is not None:
            after = _plain_attributes(unmatched.pop(position))
            for name, value in before.values.items():
                if after.get(name, value) != value:
                    return f"{before.kind}.{name} was {value!r} and came back as {after[name]!r}", before.place
    return None


def place_named_in(error: BaseException, saved: list[LayerSettings]) -> Place | None:
    text = frames.describe(error)
    return next((layer.place for layer in saved if re.search(rf"\b{re.escape(layer.kind)}\b", text)), None)


def _config_place(cls: Any) -> Place | None:
    if not objects.is_users_class(cls):
        return None
    place = frames.definition_place(cls.get_config)
    if place is None:
        with contextlib.suppress(OSError, TypeError, StopIteration):
            lines, first = inspect.getsourcelines(cls)
            offset = next(i for i, line in enumerate(lines) if line.lstrip().startswith("class "))
            place = frames.users_place(inspect.getfile(cls), first + offset)
    return place


def _plain_attributes(layer: Any) -> dict[str, Any]:
    return {
        name: value
        for name, value in vars(layer).items()
        if not name.startswith("_") and name not in NOT_SETTINGS and type(value) in (bool, int, float, str, type(None))
    }
