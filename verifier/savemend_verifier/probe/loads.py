"""Remembers how the program loads each file, so that the reload check can do the same."""

from __future__ import annotations

import contextlib
import hashlib
import os
import pickle
from typing import Any, NamedTuple

from . import activity, patching, session
from .paths import redirect
from .saves import MODELS, SAVING

WEIGHTS_ONLY = ".weights-only"  # ends the name of a record of `load_weights`


class Load(NamedTuple):
    options: dict[str, Any]
    custom_objects: bytes  # pickled


def install() -> None:
    patching.wrap_on_import(SAVING, "load_model", _on_load)
    patching.wrap_on_import(MODELS, "Model.load_weights", _on_load_weights)


def record_file(path: str) -> str:
    name = hashlib.sha256(os.fsencode(os.path.abspath(redirect(path)))).hexdigest()
    return os.path.join(session.FOLDER, f"load-{name}.pickle")


def _on_load_weights(load: patching.Function, /, *args: Any, **kwargs: Any) -> Any:
    arguments = patching.Arguments(load, args, kwargs)
    path = arguments.get("filepath")
    if not isinstance(path, (str, os.PathLike)):
        return arguments.call()
    if activity.is_programs_own():
        open(record_file(os.fspath(path)) + WEIGHTS_ONLY, "w").close()
    return arguments.call(filepath=redirect(path))


def _on_load(load: patching.Function, /, *args: Any, **kwargs: Any) -> Any:
    arguments = patching.Arguments(load, args, kwargs)
    path = arguments.get("filepath")
    if not isinstance(path, (str, os.PathLike)):
        return arguments.call()
    is_programs_own = activity.is_programs_own()
    with activity.unobserved():
        model = arguments.call(filepath=redirect(path))
    if is_programs_own:
        with contextlib.suppress(Exception):  # without a record, the check loads in its default way
            _record(os.fspath(path), arguments, model)
    return model


def _record(path: str, arguments: patching.Arguments, model: Any) -> None:
    from .checks import definitions, pickling

    options = {name: False for name in ("compile", "safe_mode") if not arguments.get(name, True)}
    if definitions.is_unsafe_loading_enabled(model):
        options["safe_mode"] = False
    custom_objects = {**definitions.objects_in_scope(model), **(arguments.get("custom_objects") or {})}
    record = pickle.dumps(Load(options, pickling.dumps(custom_objects)))
    with open(record_file(path), "wb") as file:
        file.write(record)
