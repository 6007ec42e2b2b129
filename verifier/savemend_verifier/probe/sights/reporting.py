"""Sends what the other hooks come across: a failure, and the classes that a save holds."""

from __future__ import annotations

import contextlib
import importlib.metadata
import json
import re
import sys
import traceback
from typing import Any, Iterable, Iterator

from ..core import frames, kinds, session
from . import spots, summaries

_sent: set[str] = set()


def is_wanted() -> bool:
    return session.settings().sends_sights


@contextlib.contextmanager
def harmlessly() -> Iterator[None]:
    """What can't be described is no reason to stop the program."""
    try:
        yield
    except Exception:
        traceback.print_exc(file=sys.__stderr__)


def send(what: str, **fields: Any) -> None:
    key = json.dumps([what, fields], sort_keys=True)
    if key not in _sent:
        _sent.add(key)
        session.emit("sight", what=what, **fields)


def failure(error: BaseException) -> None:
    if is_wanted():
        with harmlessly():
            send(
                "failure", message=frames.describe(error), spots=spots.of_error(error), within=spots.functions_of(error)
            )


def save(subject: Any, parts: Iterable[Any], format: str, has_config: bool) -> None:
    if is_wanted():
        with harmlessly():
            held = _own_classes(filter(kinds.is_module, parts))
            configured = _own_classes(_in_config(subject)) if has_config else []
            send("save", format=format, has_config=has_config, held=held, configured=configured)


def packages() -> None:
    """A migration moves the project's pins to these."""
    named = ((each.metadata["Name"], each.version) for each in importlib.metadata.distributions())
    session.emit(
        "packages", versions={re.sub(r"[-_.]+", "-", name).lower(): version for name, version in named if name}
    )


def _own_classes(things: Iterable[Any]) -> list[summaries.Summary]:
    described = map(summaries.of_class, dict.fromkeys(map(type, things)))
    return [cls for cls in described if cls["path"]]


def _in_config(layer: Any) -> Iterator[Any]:
    """A layer of the project's makes its own sublayers at load, while Keras's read theirs from the config."""
    yield layer
    if kinds.is_layer(layer) and (kinds.is_framework(type(layer)) or kinds.inherits(layer, "Functional", "Sequential")):
        for inner in layer._flatten_layers(include_self=False, recursive=False):
            yield from _in_config(inner)
