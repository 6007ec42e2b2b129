"""Carries an optimizer's state over, where the file names the weight of each moment."""

from __future__ import annotations

import re
from typing import Any

from .parts import Match, Stored

_SLOTS = {
    "Adam": {"m": "_momentums", "v": "_velocities"},
    "AdamW": {"m": "_momentums", "v": "_velocities"},
    "RMSprop": {"velocity": "_velocities", "rms": "_velocities"},
    "SGD": {"m": "momentums", "momentum": "momentums"},
}


def place(match: Match, model: Any) -> str | None:
    """All of it or none. Returns what became of it, if there was any."""
    state = {re.sub(r":\d+$", "", each.name): each for each in match.optimizer}
    moments = {name: each for name, each in state.items() if each.shape or name.count("/") > 1}
    optimizer: Any = getattr(model, "optimizer", None)
    kind = type(optimizer).__name__
    if not moments:
        return None
    if kind not in _SLOTS:
        return f"The optimizer's state is left out: --model must be compiled with one of {', '.join(_SLOTS)}."
    if not optimizer.built:
        optimizer.build(model.trainable_variables)
    pairs: dict[str, tuple[Any, Stored]] = {}
    for number, weight in enumerate(optimizer._trainable_variables):
        name = re.sub(r":\d+$", "", match.pairs[id(weight)].name) if id(weight) in match.pairs else ""
        for slot, attribute in _SLOTS[kind].items():
            for key in {f"{kind}/{slot}/{name}", f"{kind}/{name}/{slot}"} & moments.keys():
                if getattr(optimizer, attribute)[number] is not None:
                    pairs[key] = getattr(optimizer, attribute)[number], moments[key]
    steps = [each for name, each in state.items() if re.fullmatch(r"(\w+/)?iter(ations?)?", name)]
    is_distinct = len({each.name for each in match.pairs.values()}) == len(match.pairs)
    if not (pairs.keys() == moments.keys() and len(steps) == 1 and is_distinct):
        return f"The optimizer's state is left out, since it doesn't pair up with the new {kind}'s."
    for variable, stored in (*pairs.values(), (optimizer._iterations, steps[0])):
        variable.assign(stored.read())
    return f"The optimizer's {len(pairs)} moments and its count of steps came along."
