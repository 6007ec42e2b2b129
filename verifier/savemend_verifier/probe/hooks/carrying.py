"""In a migration, converts a file that the old code read, when the new code asks for it under its new name."""

from __future__ import annotations

import atexit
import contextlib
import hashlib
import os
import pickle
import re
import shutil
from typing import Any

from ..core import activity, frames, kinds, patching, session
from ..core.homes import MODELS, SAVING

_SUFFIX = re.compile(r"(?:\.weights)?\.(?:h5|hdf5?|keras)$|\.(?:ckpt|tf|weights|model)$")


def install() -> None:
    patching.wrap_on_import(SAVING, "load_model", _on_load)
    patching.wrap_on_import(MODELS, "Model.load_weights", _on_load)


def _on_load(load: patching.Function, /, *args: Any, **kwargs: Any) -> Any:
    arguments, settings = patching.Arguments(load, args, kwargs), session.settings()
    path, model = arguments.get("filepath"), arguments.get("self")
    if not (isinstance(path, (str, os.PathLike)) and activity.is_programs_own()):
        return arguments.call()
    path = os.path.abspath(path)
    if settings.baseline and not os.path.exists(path) and (model is None or model.built):
        with activity.unobserved():
            _carry(os.path.join(settings.baseline, _key(path)), path, model)
    result = arguments.call()
    if settings.leaves_baseline and not _leave(path, model or result):
        atexit.register(_leave, path, model or result, loads_again=True)  # by then, it has been called
    return result


def _real(path: str) -> str:
    mirror = session.settings().mirror
    return path[len(mirror) :] if path.startswith(mirror + os.sep) else path


def _key(path: str) -> str:
    return "read-" + hashlib.sha256(os.fsencode(_SUFFIX.sub("", _real(path)))).hexdigest()


def _leave(path: str, model: Any, loads_again: bool = False) -> bool:
    """The old model's outputs, by which the conversion is proved. False if it has none yet."""
    from ..checks import inputs
    from ..generations import portable
    from ..trained import proving

    trials = []
    with activity.unobserved():
        with contextlib.suppress(Exception):
            if loads_again:
                model.load_weights(path)
            example = next(each.args[0] for each in inputs.for_module(model, ["a"]) if len(each.args) == 1)
            trials = proving.trials(model, example, ()) if model.built and kinds.is_layer(model) else []
        with open(os.path.join(session.FOLDER, _key(path)), "wb") as output:
            output.write(portable.dumps((_real(path), trials)))
    return bool(trials)


def _carry(record: str, new: str, model: Any) -> None:
    from ..trained import converting, files

    if not (os.path.exists(record) and new.endswith((".keras", ".weights.h5"))):
        return
    with open(record, "rb") as source:
        old, trials = pickle.load(source)
    if not files.exists(old):
        return  # the old code wrote it itself
    made = os.path.join(
        session.FOLDER, os.path.basename(record) + (".keras" if new.endswith(".keras") else ".weights.h5")
    )
    try:
        proof = converting.carry(files.identify(session.settings().mirror + old), made, model, trials)
    except Exception as error:
        reason = str(error) if isinstance(error, files.Refusal) else frames.describe(error)
        session.emit("note", message=f"{old} was not converted: {reason}", **frames.fields(frames.current_place()))
    else:
        shutil.copyfile(made, new)
        session.emit("carried", old=old, new=_real(new), made=os.path.basename(made), proof=proof)
