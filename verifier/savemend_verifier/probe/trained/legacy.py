"""Matches a legacy `.h5`, which has the name of each weight."""

from __future__ import annotations

import functools
from typing import Any, Iterator

import numpy as np

from . import names, parts
from .files import text
from .parts import Match, Stored

_OWN = "top_level_model_weights"


def match(file: Any, model: Any) -> Match:
    root = file.get("model_weights", file)
    stored: list[Stored] = []
    for layer in (*_listed(root, "layer_names"), *[_OWN] * (_OWN in root)):
        stored += _weights(root[layer], "" if layer == _OWN else layer)
    slots = parts.slots_of(model)
    # A layer that two inner models share is written once for each.
    if len(stored) > len(slots):
        stored = _without_copies(stored)
    optimizer = list(_weights(file["optimizer_weights"], "")) if "optimizer_weights" in file else []
    return Match(names.pair_weights(_with_layers(stored), slots), stored, optimizer)


def _listed(group: Any, attribute: str) -> list[str]:
    """A long list is split over numbered attributes."""
    keys = [attribute, *(f"{attribute}{number}" for number in range(len(group.attrs)))]
    return [text(name) for key in keys if key in group.attrs for name in group.attrs[key]]


def _weights(group: Any, layer: str) -> Iterator[Stored]:
    for name in _listed(group, "weight_names"):
        data = group[name]
        yield Stored(f"{layer}/{name}".lstrip("/"), name, data.shape, functools.partial(np.asarray, data))


def _with_layers(stored: list[Stored]) -> list[Stored]:
    """A weight's name may lack that of its layer, or have an older one."""
    named = []
    for each in stored:
        layer = each.key[: -len(each.name)]
        is_within = f"/{layer}" in f"/{each.name}"
        scope, slash, leaf = each.name.rpartition("/")
        is_renamed = names.step_of(scope)[0] == names.step_of(layer[:-1])[0]
        named.append(each if is_within else each._replace(name=layer + leaf if slash and is_renamed else each.key))
    return named


def _without_copies(stored: list[Stored]) -> list[Stored]:
    kept: dict[str, list[Stored]] = {}
    for each in stored:
        namesakes = kept.setdefault(each.name, [])
        if not any(np.array_equal(each.read(), other.read()) for other in namesakes):
            namesakes.append(each)
    return [each for namesakes in kept.values() for each in namesakes]
