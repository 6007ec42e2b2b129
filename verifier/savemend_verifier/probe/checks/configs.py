"""Finds the settings that a model loses when it is reloaded, and the class to blame."""

from __future__ import annotations

import contextlib
import dis
import functools
import inspect
import re
import traceback
import types
from collections import defaultdict
from typing import Any, Iterator, NamedTuple

import numpy as np
import tensorflow as tf

from ..core import frames, kinds, origins
from ..core.frames import Place
from . import objects, state

NOT_SETTINGS = ("name", "built", "stop_training", "stop_evaluating", "stop_predicting", "compiled", "jit_compile")
# Reloading without these changes nothing that the model computes, or only which random numbers it draws.
HARMLESS = re.compile(r"seed|verbos|debug|^trainable$")
SCALARS = (bool, int, float, str, type(None))


class Array(NamedTuple):
    fingerprint: str


class LayerSettings(NamedTuple):
    kind: str
    place: Place | None
    values: dict[str, Any]
    omitted: frozenset[str] = frozenset()  # constructor arguments that `call` uses and `get_config` leaves out
    is_stock: bool = False


class Change(NamedTuple):
    message: str
    place: Place | None
    is_argument: bool  # of the constructor; any other attribute may be only a counter or a cache
    is_omitted: bool
    is_number: bool


def settings_of(model: Any) -> list[LayerSettings]:
    layers = list(model._flatten_layers()) if kinds.is_layer(model) else []
    own = [layer for layer in layers if not kinds.is_framework(type(layer))]
    # A stock layer gets its settings from the innermost of the user's classes around it.
    makers = {id(inner): layer for layer in own for inner in layer._flatten_layers()}
    found = []
    for layer in layers:
        cls: Any = type(layer)
        values, maker = _values(layer), makers.get(id(layer))
        if maker is layer:
            place = _config_place(cls) or origins.place_of(layer)
            found.append(LayerSettings(cls.__name__, place, values, _omitted(layer, values)))
        elif kinds.inherits(layer, "Lambda"):
            found.append(LayerSettings(cls.__name__, origins.place_of(layer), {}))
        else:
            maker_class: Any = type(maker)
            found.append(
                LayerSettings(cls.__name__, _config_place(maker_class), values if maker else {}, is_stock=True)
            )
    return found


def changes(saved: list[LayerSettings], loaded: Any) -> Iterator[Change]:
    """Those of the user's own classes first."""
    before, after = defaultdict(list), defaultdict(list)
    arguments = {}
    for settings in sorted(saved, key=lambda settings: settings.is_stock):
        before[settings.kind].append(settings)
    for layer in loaded._flatten_layers() if kinds.is_layer(loaded) else []:
        cls: Any = type(layer)
        after[cls.__name__].append(_values(layer))
        arguments[cls.__name__] = _parameters(cls)
    for kind, alike in before.items():
        if len(alike) != len(after[kind]):
            continue
        for settings, values in zip(alike, after[kind]):
            for name, value in settings.values.items():
                if values.get(name, value) == value:
                    continue
                # Counting makes this hold even if the layers have come back in another order.
                had = sum(other.values.get(name) == value for other in alike)
                if sum(other.get(name) == value for other in after[kind]) < had:
                    message = f"{kind}.{name} {_describe(value, values[name])}"
                    is_number = type(value) in (int, float)
                    yield Change(message, settings.place, name in arguments[kind], name in settings.omitted, is_number)


def place_named_in(error: BaseException, saved: list[LayerSettings]) -> Place | None:
    # Before Python 3.10 a constructor's TypeError doesn't name the class, but `from_config` has it.
    classes = [frame.f_locals.get("cls") for frame, _ in traceback.walk_tb(error.__traceback__)][-1:]
    text = " ".join([frames.describe(error), *(cls.__name__ for cls in classes if isinstance(cls, type))])
    named = (layer for layer in saved if not layer.is_stock and re.search(rf"\b{re.escape(layer.kind)}\b", text))
    return next((layer.place for layer in named), None)


def _describe(before: Any, after: Any) -> str:
    if isinstance(before, Array) or isinstance(after, Array):
        return "came back with other values"
    return f"was {before!r} and came back as {after!r}"


@functools.lru_cache(maxsize=None)
def _config_place(cls: Any) -> Place | None:
    if not objects.is_users_class(cls):
        return None
    place = frames.definition_place(getattr(cls, "get_config", None))
    if place is None:
        with contextlib.suppress(OSError, TypeError, StopIteration):
            lines, first = inspect.getsourcelines(cls)
            offset = next(i for i, line in enumerate(lines) if line.lstrip().startswith("class "))
            place = frames.users_place(inspect.getfile(cls), first + offset)
    return place


def _omitted(layer: Any, values: dict[str, Any]) -> frozenset[str]:
    cls: Any = type(layer)
    with contextlib.suppress(Exception):  # no config, which the save itself reports if it needs one
        call = inspect.unwrap(getattr(cls.call, "python_function", cls.call))
        used = objects.global_names(call.__code__) & _parameters(cls) & values.keys()
        if used:
            omitted = used - layer.get_config().keys() - _reassigned(cls)
            return frozenset(name for name in omitted if not HARMLESS.search(name))
    return frozenset()


def _reassigned(cls: Any) -> set[str]:
    """Attributes that the layer counts up or works out for itself, after its constructor."""
    members = (m for base in cls.__mro__ if not kinds.is_framework(base) for m in vars(base).values())
    methods = [inspect.unwrap(m) for m in members if inspect.isfunction(m) or kinds.is_tf_function(m)]
    code = [dis.get_instructions(method) for method in methods if method.__name__ != "__init__"]
    return {step.argval for steps in code for step in steps if step.opname == "STORE_ATTR"}


@functools.lru_cache(maxsize=None)
def _parameters(cls: Any) -> frozenset[str]:
    constructors = (vars(base).get("__init__") for base in cls.__mro__)
    return frozenset(
        name for each in constructors if inspect.isfunction(each) for name in inspect.signature(each).parameters
    )


def _values(layer: Any) -> dict[str, Any]:
    cls: Any = type(layer)
    wanted = _parameters(cls) if kinds.is_framework(cls) else vars(layer)
    found: dict[str, Any] = {}
    for name, value in vars(layer).items():
        if name.startswith("_") or name in NOT_SETTINGS or name not in wanted:
            continue
        if type(value) in SCALARS:
            found[name] = value if value == value else "nan"
        elif isinstance(value, (list, tuple)) and all(type(item) in SCALARS for item in value):
            found[name] = list(value)
        elif isinstance(value, types.FunctionType):
            found[name] = value.__name__
        elif isinstance(value, np.ndarray) or (isinstance(value, tf.Tensor) and kinds.inherits(value, "EagerTensor")):
            with contextlib.suppress(Exception):  # a resource or a variant
                found[name] = Array(state.fingerprint(value))
    return found
