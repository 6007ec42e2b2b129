"""Finds what a model keeps outside its variables, and so outside any file of weights."""

from __future__ import annotations

import contextlib
import os
from typing import Any, Iterator, NamedTuple

import numpy as np

from ..core import kinds, origins, recipes
from ..core.frames import Place
from . import state
from .blame import Routes, subject_of

ADAPTED = "what adapt() taught"
LEARNT = ("mean", "variance", "bin_boundaries")  # of Normalization and Discretization


class Held(NamedTuple):
    what: str  # such as "the array Fourier.projection"
    place: Place | None
    fingerprint: str
    identity: int
    holder: tuple[int, int]  # the process, and the serial of the layer or module


def state_of(routes: Routes) -> list[Held]:
    return list(_held(routes))


def _held(routes: Routes) -> Iterator[Held]:
    for value in routes.values():
        if kinds.is_layer(value) and recipes.of(value).is_adapted:
            yield _describe(f"{ADAPTED} {subject_of(value)}", value, value, _learnt(value))
        elif isinstance(value, np.ndarray) or kinds.inherits(value, "EagerTensor", "StaticHashTable"):
            route = routes.route(value)
            start = max((i for i, step in enumerate(route) if kinds.is_module(step.value)), default=0)
            owner, steps = route[start].value, route[start + 1 :]
            is_captured = any(step.how in ("closure", "global") for step in steps)
            if routes.is_in_training_state(value) or (kinds.is_framework(type(owner)) and not is_captured):
                continue
            if any(
                kinds.inherits(step.value, "Variable", "KerasVariable", "CapturableResource") for step in steps[:-1]
            ):
                continue
            name = repr(steps[-1].name) if is_captured and steps[-1].name else f"{type(owner).__name__}.{steps[0].name}"
            place = recipes.of(owner).data_places.get(steps[0].name) or origins.place_of(owner)
            with contextlib.suppress(Exception):  # a resource or a variant
                is_table = kinds.inherits(value, "StaticHashTable")
                content = sorted(zip(*(part.numpy().tolist() for part in value.export()))) if is_table else value
                yield _describe(f"the {'table' if is_table else 'array'} {name}", owner, value, content)._replace(
                    place=place
                )


def _learnt(layer: Any) -> Any:
    if hasattr(layer, "get_vocabulary"):
        return np.array(list(map(str, layer.get_vocabulary())), object)
    return np.concatenate(
        [np.ravel(v) for v in (getattr(layer, name, None) for name in LEARNT) if v is not None] or [[]]
    )


def _describe(what: str, owner: Any, value: Any, content: Any) -> Held:
    holder = (os.getpid(), origins.serial_of(owner))
    return Held(what, origins.place_of(owner), state.fingerprint(content), id(value), holder)


def fingerprints(routes: Routes) -> set[tuple[str, tuple[int, int]]]:
    """With their holders. A vocabulary counts here however the layer came by it."""
    adaptable = (value for value in routes.values() if kinds.is_layer(value) and hasattr(value, "adapt"))
    every = (*_held(routes), *(_describe("", layer, layer, _learnt(layer)) for layer in adaptable))
    return {(held.fingerprint, held.holder) for held in every}
