"""Sees each save that the program makes, keeps it off the real disk, and has it checked."""

from __future__ import annotations

import functools
import sys
import threading
import traceback
from typing import Any

from ..core import activity, frames, kinds, patching, scripts, seeds, session
from ..core.homes import CHECKPOINTS, MODELS, SAVING
from ..core.patching import Arguments, Function
from ..core.report import new_report
from ..core.save_call import SaveCall
from ..mirror.paths import Use, redirect
from ..sights import reporting
from . import crashes, unsaved

ARCHIVES = ("keras.export.export_lib", "keras.export.saved_model", "keras.export.saved_model_export_archive")
MANAGERS = ("tensorflow.python.checkpoint.checkpoint_management", "tensorflow.python.training.checkpoint_management")
CAPTURES = (
    "tensorflow.python.eager.polymorphic_function.saved_model_exported_concrete",
    "tensorflow.python.saved_model.save",
)
# Modules, function, the name that users know it by, and what it saves.
ENTRY_POINTS = [
    (MODELS, "Model.save", "Model.save", "model"),
    (SAVING, "save_model", "save_model", "model"),
    (MODELS, "Model.save_weights", "Model.save_weights", "weights"),
    (SAVING, "save_weights", "save_weights", "weights"),
    (MODELS, "Model.export", "Model.export", "export"),
    (ARCHIVES, "ExportArchive.write_out", "ExportArchive.write_out", "export"),
    (ARCHIVES, "BaseSavedModelExportArchive.write_out", "ExportArchive.write_out", "export"),
    (("tensorflow.python.saved_model.save",), "save", "tf.saved_model.save", "export"),
    (CHECKPOINTS, "Checkpoint.save", "Checkpoint.save", "checkpoint"),
    (CHECKPOINTS, "Checkpoint.write", "Checkpoint.write", "checkpoint"),
    (CHECKPOINTS, "CheckpointV1.save", "Checkpoint.save", "checkpoint"),
    (CHECKPOINTS, "CheckpointV1.write", "Checkpoint.write", "checkpoint"),
    (MANAGERS, "CheckpointManager.save", "CheckpointManager.save", "checkpoint"),
]
# These save to a temporary place as a step of their own, and have a way out when that fails.
INTERNAL_CALLERS = ("/tensorflow/lite/", "/saving/pickle_utils.py", "/async_checkpoint_helper.py")

_thread = threading.local()


def install() -> None:
    for modules, function, call, scope in ENTRY_POINTS:
        patching.wrap_on_import(modules, function, functools.partial(_on_save, call, scope))
    patching.wrap_on_import(
        "tensorflow.python.saved_model.signature_serialization", "canonicalize_signatures", _on_signatures
    )
    patching.wrap_on_import(CAPTURES, "_map_captures_to_created_tensors", _on_captures)


def _on_save(call: str, scope: str, original: Function, /, *args: Any, **kwargs: Any) -> Any:
    arguments = Arguments(original, args, kwargs)
    subject, target = (arguments.get(name) for name in arguments.names[:2])
    if call == "CheckpointManager.save":
        subject, target = subject.checkpoint, subject._prefix
    save = SaveCall(call, scope, _format(scope, subject, target, arguments), subject, target, arguments)
    # A checkpoint is redirected further down, where its full name is known.
    moved = {} if save.format == "checkpoint" or target is None else {arguments.names[1]: redirect(target, Use.SAVE)}
    if not activity.is_programs_own() or _is_internal():
        with activity.unobserved():
            return arguments.call(**moved)

    with activity.unobserved():
        _thread.save = save
        try:
            with seeds.numbered():  # so that what the save traces draws the same noise as the checks' own save
                result = arguments.call(**moved)
        except Exception as error:
            _thread.save, save.error = None, error
            crashes.mark_reported(error)
            _observed(save)
            raise
        _thread.save = None
        if result is not None or call != "CheckpointManager.save":  # a manager may decide that none is due
            _observed(save)
        return result


def _observed(save: SaveCall) -> None:
    if "tensorflow" not in sys.modules:
        report = new_report(save.subject, save.target_name, frames.current_place())
        report.announce(save.call, save.format, save.target_name)
        report.not_made("variables", "Keras is running without TensorFlow")
        return
    from ..checks import inspection
    from ..checks.blame import Routes
    from ..generations import old_code

    scripts.mark_running_modules()
    if any(
        frame.f_code.co_name == "_save_model" and kinds.inherits(frame.f_locals.get("self"), "ModelCheckpoint")
        for frame in frames.stack()
    ):
        save.call = "ModelCheckpoint"
    if save.error:
        print(f"savemend: {save.call} to {save.target_name!r} raised:", file=sys.__stderr__)
        traceback.print_exception(type(save.error), save.error, save.error.__traceback__, file=sys.__stderr__)
    if reporting.is_wanted():
        parts = Routes(save.subject).values()
        reporting.save(save.subject, parts, save.format, has_config=save.scope == "model")
        unsaved.note_saved(parts)
    inspection.inspect(save, frames.current_place() or default_place, old_code.leave_or_compare)
    if session.settings().stop_after_save:
        session.end_run("stopped")


default_place: frames.Place | None = None  # for saves that the probe makes on the user's behalf


def _is_internal() -> bool:
    return any(caller in frame.f_code.co_filename for frame in frames.stack() for caller in INTERNAL_CALLERS)


def _format(scope: str, subject: Any, target: Any, arguments: Arguments) -> str:
    if scope == "checkpoint":
        return "checkpoint"
    if scope == "export":
        requested = arguments.get("format", "tf_saved_model")
        return "saved-model" if requested == "tf_saved_model" else str(requested)
    name, requested = str(target), arguments.get("save_format")
    is_h5 = requested in ("h5", "hdf5") or name.endswith((".h5", ".hdf5")) or name.startswith("<HDF5")
    if scope == "weights":
        return "weights-h5" if is_h5 or name.endswith(".keras") or kinds.is_keras3(subject) else "checkpoint"
    if is_h5:
        return "h5"
    is_keras = requested in ("keras", "keras_v3") or (name.endswith(".keras") and requested != "tf")
    return "keras" if is_keras or kinds.is_keras3(subject) else "saved-model"


def _on_signatures(canonicalize: Function, *args: Any, **kwargs: Any) -> Any:
    result = canonicalize(*args, **kwargs)
    if getattr(_thread, "save", None):
        _thread.save.signatures = dict(result[0])
    return result


def _on_captures(map_captures: Function, captures: Any, tracked: Any, *args: Any, **kwargs: Any) -> Any:
    try:
        return map_captures(captures, tracked, *args, **kwargs)
    except AssertionError:
        if getattr(_thread, "save", None):
            _thread.save.tracked_handles = {id(handle) for handle in tracked}
            _thread.save.untracked_captures = [outer for outer, _ in captures if tracked.get(outer) is None]
        raise
