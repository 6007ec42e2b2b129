"""Whether a project depends on weights that were written before a fix."""

import ast
from collections.abc import Iterator
from itertools import chain

from savemend import inference
from savemend.facts.paths import path_matching, path_text
from savemend.facts.saving import accesses, saved_objects
from savemend.facts.saving.accesses import CHECKPOINT, MANAGER, WEIGHTS, Access, Act, FileKind
from savemend.inference.values import Kind, Result
from savemend.project import target
from savemend.project.index import Index, per_run
from savemend.syntax.tree import call_of, inside, literal, module_of, where

_READS = (Act.LOAD, Act.LOAD_WEIGHTS, Act.RESTORE, Act.SET_WEIGHTS)
_WRITES = (Act.SAVE, Act.SAVE_WEIGHTS, Act.SAVE_GRAPH, Act.WRITE_CHECKPOINT)


@per_run
def relied_on(index: Index) -> str | None:
    """The evidence, as in "the project holds `model.h5`"."""
    if held := index.project.trained_file:
        return f"the project holds `{held.relative_to(index.project.root).as_posix()}`"
    for read in _in_project(index, *_READS):
        if not _is_written_here(read):
            return f"{where(read.call)} loads weights that the project doesn't write"
        if literal(read.given.get("skip_mismatch")) is True:
            return f"{where(read.call)} skips what doesn't fit, with no error"
    return None


@per_run
def checkpoint_writer(index: Index) -> str | None:
    """A place that may write a TensorFlow checkpoint."""
    saves = (save.call for save in _in_project(index, Act.SAVE_WEIGHTS) if FileKind.CHECKPOINT in save.kinds)
    return next(map(where, chain(inference.calls_in_project(index, CHECKPOINT), saves)), None)


@per_run
def attribute_file_writer(index: Index) -> str | None:
    """A place that writes a `.keras` or a `.weights.h5` file, which Keras fills by walking over attributes."""
    writes = _in_project(index, Act.SAVE, Act.SAVE_WEIGHTS)
    return next((where(w.call) for w in writes if any(end.endswith((".keras", WEIGHTS)) for end in w.endings)), None)


def may_have_keras_2_files(index: Index) -> bool:
    """False only where the project's own pins, and not just an option, say Keras 3."""
    return index.keras != 3 or target.detect(index).keras != 3


def _in_project(index: Index, *acts: Act) -> Iterator[Access]:
    return (access for access in accesses.in_project(index, *acts) if not access.is_own)


def _is_written_here(read: Access) -> bool:
    home = module_of(read.call)
    if read.act is Act.SET_WEIGHTS:
        return False
    if isinstance(read.path, ast.Attribute) and saved_objects.is_made_by(read.path.value, MANAGER):
        saved = (method.value for method in home.attributes("save") if call_of(method))
        return any(inference.values_of(each) & inference.values_of(read.path.value) for each in saved)
    writes = chain(accesses.in_module(home, *_WRITES), accesses.in_project(home.index, *_WRITES))
    return any(_is_source_of(write, read.path) for write in writes if not write.is_own)


def _is_source_of(write: Access, path: ast.expr) -> bool:
    values = inference.values_of(path)
    if any(isinstance(value, Result) and value.call is write.call for value in values):
        return True  # `save` returns the path that it wrote
    is_plain = not any(isinstance(value, Kind) for value in values) and not inside(path, ast.Call)
    if values and is_plain and values == inference.values_of(write.path):
        return True
    written = path_text.spellings(write.path) if path_text.is_temporary_folder(write.path) else write.spellings
    if inference.callee(path) == "tensorflow.train.latest_checkpoint" and isinstance(path, ast.Call) and path.args:
        places = [place for each in written for place in (each.text, path_text.folder_of(each.text))]
        folders = path_text.spellings(path.args[0])
        return all(any(path_matching.is_same_folder(each.text, place) for place in places) for each in folders)
    read = path_text.spellings(path)
    return all(any(path_matching.may_be_same(one.text, other.text) for other in written) for one in read)
