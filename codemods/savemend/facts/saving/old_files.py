"""Whether a project depends on weights that were written before a fix."""

import ast
from collections.abc import Iterator
from itertools import chain
from typing import NamedTuple

from savemend import inference
from savemend.facts.paths import path_matching, path_text
from savemend.facts.saving import saves
from savemend.inference.values import Closure, Kind, Result, Values
from savemend.project import target
from savemend.project.index import Index, per_run
from savemend.syntax import signatures
from savemend.syntax.module import Module
from savemend.syntax.tree import call_of, inside, last_name, literal, module_of, where

_CHECKPOINT = "tensorflow.train.Checkpoint"
_MANAGER = "tensorflow.train.CheckpointManager"
_CALLBACK = "keras.callbacks.ModelCheckpoint"
# For each function, the position and the name of its path.
_READERS = {"keras.models.load_model": (0, "filepath")}
_WRITERS = {
    "keras.models.save_model": (1, "filepath"),
    "tensorflow.saved_model.save": (1, "export_dir"),
    _CALLBACK: (0, "filepath"),
    _MANAGER: (1, "directory"),
}
_WRITING_METHODS = ("save", "save_weights", "write")
_WRITING_WORDS = ("save", "save_weights", "save_model", "Checkpoint", "CheckpointManager", "ModelCheckpoint")


class _Access(NamedTuple):
    call: ast.Call
    path: ast.expr | None


@per_run
def relied_on(index: Index) -> str | None:
    """The evidence, as in "the project holds `model.h5`"."""
    if held := index.project.trained_file:
        return f"the project holds `{held.relative_to(index.project.root).as_posix()}`"
    words = ("load_model", "load_weights", "restore", "Checkpoint", "set_weights")
    for read in (read for module in _mentioning(index, *words) for read in _reads(module)):
        if not _is_written_here(read):
            return f"{where(read.call)} loads weights that the project doesn't write"
        if literal(signatures.argument(read.call, None, "skip_mismatch")) is True:
            return f"{where(read.call)} skips what doesn't fit, with no error"
    return None


@per_run
def checkpoint_writer(index: Index) -> str | None:
    """A place that may write a TensorFlow checkpoint."""
    for module in _mentioning(index, "Checkpoint", "save_weights", "save_weights_only"):
        writers = inference.calls_of(module, _CHECKPOINT)
        writers += [write.call for write in _weight_writes(module) if not all(_ends(write, *saves.GRAPHLESS))]
        if writers:
            return where(writers[0])
    return None


@per_run
def attribute_file_writer(index: Index) -> str | None:
    """A place that writes a `.keras` or a `.weights.h5` file, which Keras fills by walking over attributes."""
    writes = (write for module in _mentioning(index, *_WRITING_WORDS) for write in _writes(module))
    return next((where(write.call) for write in writes if any(_ends(write, ".keras", ".weights.h5"))), None)


def may_have_keras_2_files(index: Index) -> bool:
    """False only where the project's own pins, and not just an option, say Keras 3."""
    return index.keras != 3 or target.detect(index).keras != 3


def _mentioning(index: Index, *words: str) -> Iterator[Module]:
    return index.modules(dict.fromkeys(path for word in words for path in index.mentioning(word)))


def _ends(write: _Access, *suffixes: str) -> list[bool]:
    endings = saves.endings(write.path) if write.path else []
    return [ending.endswith(suffixes) for ending in endings or [""]]


def _weight_writes(module: Module) -> Iterator[_Access]:
    for write in _writes(module):
        only_weights = signatures.argument(write.call, 4, "save_weights_only")
        if last_name(write.call.func) == "save_weights" or (only_weights and literal(only_weights) is not False):
            yield write


def _reads(module: Module) -> Iterator[_Access]:
    yield from _function_calls(module, _READERS)
    for call, _ in _method_calls(module, "load_weights"):
        yield _Access(call, signatures.argument(call, 0, "filepath"))
    for call, receiver in _method_calls(module, "restore", "read"):
        path = signatures.argument(call, 0, "save_path")
        if path and (_is_made_by(receiver, _CHECKPOINT) or last_name(call.func) == "restore"):
            yield _Access(call, path)
    for call, _ in _method_calls(module, "set_weights"):
        if any(map(_is_unpickled, inference.values_of_any(call.args))):
            yield _Access(call, None)


def _writes(module: Module) -> Iterator[_Access]:
    yield from _function_calls(module, _WRITERS)
    for call, receiver in _method_calls(module, *_WRITING_METHODS):
        if last_name(call.func) != "write" or _is_made_by(receiver, _CHECKPOINT):
            yield _Access(call, next(iter(signatures.arguments(call)), None))


def _function_calls(module: Module, functions: dict[str, tuple[int, str]]) -> Iterator[_Access]:
    for call in inference.calls_of(module, *functions):
        yield _Access(call, signatures.argument(call, *functions[inference.callee(call)]))


def _method_calls(module: Module, *names: str) -> Iterator[tuple[ast.Call, ast.expr]]:
    """Those that may be TensorFlow's. What the project's own methods do is seen in their bodies."""
    for method in (method for name in names for method in module.attributes(name)):
        call = call_of(method)
        if call and not inference.callee(call) and not _is_own(inference.values_of(method)):
            yield call, method.value


def _is_own(values: Values) -> bool:
    return bool(values) and all(isinstance(value, Closure) for value in values)


def _is_made_by(node: ast.expr, *makers: str) -> bool:
    return any(isinstance(value, Result) and value.callee in makers for value in inference.values_of(node))


def _is_unpickled(value: object) -> bool:
    return isinstance(value, Result) and value.callee in ("numpy.load", "pickle.load", "joblib.load")


def _is_written_here(read: _Access) -> bool:
    if read.path is None:
        return False
    if isinstance(read.path, ast.Attribute) and _is_made_by(read.path.value, _MANAGER):
        saved = (receiver for _, receiver in _method_calls(module_of(read.call), "save"))
        return any(inference.values_of(each) & inference.values_of(read.path.value) for each in saved)
    modules = chain([module_of(read.call)], _mentioning(module_of(read.call).index, *_WRITING_WORDS))
    return any(_is_source_of(write, read.path) for module in modules for write in _writes(module))


def _is_source_of(write: _Access, path: ast.expr) -> bool:
    values = inference.values_of(path)
    if any(isinstance(value, Result) and value.call is write.call for value in values):
        return True  # `save` returns the path that it wrote
    if write.path is None:
        return False
    is_plain = not any(isinstance(value, Kind) for value in values) and not inside(path, ast.Call)
    if values and is_plain and values == inference.values_of(write.path):
        return True
    is_template = inference.callee(write.call) == _CALLBACK
    written = [path_text.as_template(s) if is_template else s for s in path_text.spellings(write.path)]
    if inference.callee(path) == "tensorflow.train.latest_checkpoint" and isinstance(path, ast.Call) and path.args:
        places = [place for each in written for place in (each.text, path_text.folder_of(each.text))]
        folders = path_text.spellings(path.args[0])
        return all(any(path_matching.is_same_folder(each.text, place) for place in places) for each in folders)
    read = path_text.spellings(path)
    return all(any(path_matching.may_be_same(one.text, other.text) for other in written) for one in read)
