"""Sees a model being loaded into, saved or built before its first call, and what that call is then given."""

from __future__ import annotations

import functools
import sys
from typing import Any, Iterator

from ..core import activity, examples, frames, kinds, origins, patching, recipes, session
from ..core.homes import CHECKPOINTS, MODELS
from . import reporting, spots, summaries

MOST_LEAVES = 32
KERAS_WRAPPERS = ("error_handler", "build_wrapper")
USES = [
    (MODELS, "Model.load_weights", "load"),
    (MODELS, "Model.save", "save"),
    (MODELS, "Model.save_weights", "save"),
    (MODELS, "Model.export", "save"),
    (MODELS, "Model.build", "build"),
    (("tensorflow.python.saved_model.save",), "save", "save"),
    (CHECKPOINTS, "Checkpoint.restore", "restore"),
    (CHECKPOINTS, "Checkpoint.read", "restore"),
]

_awaited: dict[int, list[tuple[dict[str, Any], int]]] = {}  # by a model's serial: each use, and its weights then


def install() -> None:
    for modules, function, use in USES:
        patching.wrap_on_import(modules, function, functools.partial(_on_use, use))
    examples.listeners.append(_on_call)


def _on_use(use: str, original: patching.Function, /, *args: Any, **kwargs: Any) -> Any:
    caller = next((frame for frame in frames.stack() if not _is_plumbing(frame)), None)
    if args and activity.is_programs_own() and caller and frames.is_users(caller.f_code.co_filename):
        with reporting.harmlessly():
            for model in filter(_awaits_first_call, _models_in(args[0])):
                if use != "load" or not model.built:
                    _report(use, model)
    return original(*args, **kwargs)


def _is_plumbing(frame: Any) -> bool:
    is_probe = str(frame.f_globals.get("__name__")).startswith(session.PACKAGE)
    return is_probe or frame.f_code.co_name in KERAS_WRAPPERS


def _models_in(subject: Any) -> Iterator[Any]:
    if kinds.inherits(subject, "Checkpoint"):
        recipe = recipes.of(subject)
        for part in sys.modules["tensorflow"].nest.flatten([recipe.args, recipe.kwargs]):
            yield from _models_in(part)
    elif kinds.is_layer(subject):
        yield subject


def _awaits_first_call(model: Any) -> bool:
    has_graph = kinds.inherits(model, "Functional", "Sequential") and model.built
    return not (has_graph or examples.was_called(model))


def _report(use: str, model: Any) -> None:
    found = spots.here()
    if found is None:
        return
    sight = {"use": use, "spot": {**found[1], "values": {}}, "names": spots.names_for(model, found[0])}
    sight["made_by"] = summaries.of_class(type(model))
    # The program may end here, and another model of the class is then all there is to go by.
    alike = (other for other in origins.alive("Layer") if type(other) is type(model) and examples.was_called(other))
    inputs = None if kinds.is_framework(type(model)) else next(filter(None, map(_inputs_of, alike)), None)
    reporting.send("unbuilt", **sight, inputs=inputs, is_called_later=False)
    _awaited.setdefault(origins.serial_of(model), []).append((sight, len(_weights_of(model))))


def _on_call(callee: Any, result: Any) -> None:
    if _awaited and activity.is_programs_own():
        with reporting.harmlessly():
            for sight, count in _awaited.pop(origins.serial_of(callee), ()):
                if sight["use"] != "restore" or len(_weights_of(callee)) > count:
                    reporting.send("unbuilt", **sight, inputs=_inputs_of(callee), is_called_later=True)


def _weights_of(model: Any) -> list[Any]:
    try:
        return list(model.weights)
    except ValueError:  # as Keras 2 raises for a model that isn't built
        return []


def _inputs_of(model: Any) -> dict[str, Any] | None:
    seen = examples.seen(model)
    call = seen.call or seen.specs
    if call is None or len(sys.modules["tensorflow"].nest.flatten(call)) > MOST_LEAVES:
        return None
    tensors = {name: value for name, value in call.kwargs.items() if examples.is_tensor(value)}
    return {"args": [_structure(each) for each in call.args], "kwargs": {k: _structure(v) for k, v in tensors.items()}}


def _structure(value: Any) -> summaries.Summary:
    """Whole, and with the keys of a dict, which a model looks its inputs up by."""
    if isinstance(value, dict):
        return {"kind": "dict", "keys": list(map(str, value)), "items": list(map(_structure, value.values()))}
    if isinstance(value, (list, tuple)):
        return {"kind": "list" if isinstance(value, list) else "tuple", "items": list(map(_structure, value))}
    return summaries.of(value)
