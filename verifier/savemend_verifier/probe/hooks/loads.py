"""Remembers how the program loads each file, so that the reload check can do the same."""

from __future__ import annotations

import contextlib
import os
from typing import Any

from ..checks import load_records
from ..core import activity, frames, patching
from ..core.homes import MODELS, SAVING
from ..mirror.paths import redirect


def install() -> None:
    patching.wrap_on_import(SAVING, "load_model", _on_load)
    patching.wrap_on_import(MODELS, "Model.load_weights", _on_load_weights)


def _on_load_weights(load: patching.Function, model: Any, /, *args: Any, **kwargs: Any) -> Any:
    arguments = patching.Arguments(load, (model, *args), kwargs)
    path = arguments.get("filepath")
    if not isinstance(path, (str, os.PathLike)):
        return arguments.call()
    status = arguments.call(filepath=redirect(path))
    if activity.is_programs_own():
        with contextlib.suppress(Exception), activity.unobserved():  # as below
            from ..checks import blame, outside

            load_records.add_weight_load(os.fspath(path), outside.fingerprints(blame.Routes(model)))
    return status


def _on_load(load: patching.Function, /, *args: Any, **kwargs: Any) -> Any:
    arguments = patching.Arguments(load, args, kwargs)
    path = arguments.get("filepath")
    if not isinstance(path, (str, os.PathLike)):
        return arguments.call()
    is_programs_own = activity.is_programs_own()
    with activity.unobserved():
        model = arguments.call(filepath=redirect(path))
    if is_programs_own:
        with contextlib.suppress(Exception):  # without a record, the check loads as the source does
            _record(os.fspath(path), arguments, model)
    return model


def _record(path: str, arguments: patching.Arguments, model: Any) -> None:
    from ..checks import definitions, pickling

    options = {name: False for name in ("compile", "safe_mode") if not arguments.get(name, True)}
    if definitions.is_unsafe_loading_enabled(model):
        options["safe_mode"] = False
    registered = definitions.registered(model)
    given = {**registered, **definitions.objects_in_scope(model), **(arguments.get("custom_objects") or {})}
    place = frames.current_place()
    load = load_records.Load(options, pickling.dumps(given), list(registered))
    load_records.add_model_load(path, load, place and (os.path.realpath(place.path), place.line))
