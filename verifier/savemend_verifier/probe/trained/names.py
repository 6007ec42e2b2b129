"""Pairs things by their names. An automatic name counts by its rank, since its counter differs from run to run."""

from __future__ import annotations

import re
from collections import Counter
from typing import Any, Hashable, Iterable, NamedTuple, Sequence

from ..core import kinds
from . import parts
from .parts import Slot, Stored


class Named(NamedTuple):
    thing: Any
    sort: Hashable  # only things of one sort can be a pair
    steps: list[tuple[str, int]]  # the names of the layers around it, each as its base and its number


def pair_weights(stored: Sequence[Stored], slots: Sequence[Slot]) -> dict[int, Stored]:
    """By the new weight's id. What the names leave in doubt is left out."""
    known = {each.name for slot in slots for each in (*slot.owners, slot.weight)}
    old_names = [_with_renames(each.name, known) for each in stored]
    leaves = {name[-1] for name in old_names} & set(map(_leaf, slots)) - {"Variable"}
    old = [
        Named(each, (name[-1] in leaves and name[-1], each.shape), list(map(step_of, name[:-1])))
        for each, name in zip(stored, old_names)
    ]
    new = [
        Named(each, (_leaf(each) in leaves and _leaf(each), tuple(each.weight.shape)), list(map(_step, each.owners)))
        for each in slots
    ]
    return {id(slot.weight): each for each, slot in pair(old, new)}


def pair_layers(old: Iterable[tuple[Any, str, Hashable]], new: Iterable[tuple[Any, Hashable]]) -> list[tuple[Any, Any]]:
    """Old things, each with its layer's name and its sort, and new layers with their sorts."""
    layers = list(new)
    known = {layer.name for layer, _ in layers}
    return pair(
        [Named(thing, sort, list(map(step_of, _with_renames(name, known)))) for thing, name, sort in old],
        [Named(layer, sort, [_step(layer)]) for layer, sort in layers],
    )


def pair(old: Sequence[Named], new: Sequence[Named]) -> list[tuple[Any, Any]]:
    rivals: dict[Hashable, tuple[list[Named], list[Named]]] = {}
    for side, things in enumerate((old, new)):
        for each in things:
            rivals.setdefault(each.sort, ([], []))[side].append(each)
    return [pair for sides in rivals.values() for pair in _ranked(*sides)]


def _ranked(old: list[Named], new: list[Named]) -> list[tuple[Any, Any]]:
    old_bases, new_bases = ({base for each in side for base, _ in each.steps} for side in (old, new))
    shared = old_bases & new_bases
    # The generations differ in which outer layers a weight's name has, so fewer of them are tried in turn.
    for depth in range(max(len(each.steps) for each in (*old, *new)), -1, -1):
        ranked = [sorted(((_key(each, shared, depth), n) for n, each in enumerate(side))) for side in (old, new)]
        bases = [Counter(key[0] for key, _ in side) for side in ranked]
        if bases[0] == bases[1] and all(len({key for key, _ in side}) == len(side) for side in ranked):
            return [(old[a].thing, new[b].thing) for (_, a), (_, b) in zip(*ranked)]
    # One whose own layer's name has no rival may be all that keeps the others from being ranked.
    innermost = [[each.steps[-1][0] if each.steps else "" for each in side] for side in (old, new)]
    lone = {base for base in innermost[0] if base and innermost[0].count(base) == innermost[1].count(base) == 1}
    found = [(old[innermost[0].index(base)].thing, new[innermost[1].index(base)].thing) for base in sorted(lone)]
    rest = [[each for each, base in zip(*side) if base not in lone] for side in zip((old, new), innermost)]
    return found + _ranked(*rest) if lone and all(rest) else found


def _key(named: Named, shared: set[str], depth: int) -> tuple[tuple[str, ...], tuple[int, ...]]:
    steps = list(dict.fromkeys(step for step in named.steps if step[0] in shared))[::-1][:depth][::-1]
    return tuple(base for base, _ in steps), tuple(number for _, number in steps)


def step_of(name: str) -> tuple[str, int]:
    found = re.fullmatch(r"(.*?)(?:_(\d+))?", name, re.DOTALL)
    assert found
    # Old releases spell `Conv2D` as `conv2_d` in places.
    base = found[1].replace("_", "")
    return "model" if base == "functional" else base, int(found[2] or -1)


def _step(layer: Any) -> tuple[str, int]:
    base, number = step_of(layer.name)
    serial = parts.serial_of(layer.name)
    return (base, number) if serial is None else (step_of(class_word(layer))[0], serial)


def class_word(layer: Any) -> str:
    """That of the old class, where one of savemend's fixes put a subclass in its place."""
    cls = type(layer)
    is_stand_in = cls.__name__ == f"Masked{cls.__mro__[1].__name__}" and kinds.is_framework(cls.__mro__[1])
    return (cls.__mro__[1] if is_stand_in else cls).__name__.lower().replace("_", "")


def _leaf(slot: Slot) -> str:
    is_depthwise = kinds.inherits(slot.owners[-1], "BaseDepthwiseConv") and slot.weight.name == "kernel"
    return "depthwise_kernel" if is_depthwise else str(slot.weight.name)


def _with_renames(name: str, known: set[str]) -> list[str]:
    """The parts of an old name. Keras 3 refuses a slash, so savemend writes `_` or `.` for it."""
    rest, found = re.sub(r":\d+$", "", name).split("/"), []
    while rest:
        joined = ((size, mark.join(rest[:size])) for size in range(len(rest), 1, -1) for mark in "_.")
        size, part = next((each for each in joined if each[1] in known), (1, rest[0]))
        found.append(part)
        rest = rest[size:]
    return found
