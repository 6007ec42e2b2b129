"""Moves a whole model's file to `.keras`, to `export`, or to both, as its readers need."""

import ast
import re
from collections.abc import Iterator

from savemend import inference
from savemend.editing import fragments, saves
from savemend.editing.editor import Editor
from savemend.errors import NoFix
from savemend.facts.paths import path_text
from savemend.facts.paths.path_uses import Purpose
from savemend.facts.saving.accesses import H5, Access, Act
from savemend.rules.files import _export_calls, _file_groups, _file_names, _weight_files
from savemend.rules.files._file_calls import RANK, Changes
from savemend.rules.files._file_groups import Group
from savemend.syntax import signatures
from savemend.syntax.tree import ancestors, inside, is_lookup, last_name, literal, statement_of, where

_INSIDE = "model.keras"
_KERAS_2_ONLY = ("include_optimizer", "save_format", "signatures", "options", "save_traces")
_NEEDS_SAVED_MODEL = re.compile(
    r"(?i)saved_model_(cli|dir)|saved_model\.pb|/variables|convert|onnx|tensorflowjs|model_server|serving"
)
_FOR_SERVING = re.compile(rf"(?i)export|serv(e|ing)|/(\d+|{path_text.NUMBER})/?$")
_KERAS_READERS = (Act.LOAD, Act.LOAD_WEIGHTS)
_GRAPH_READERS = (Act.LOAD_GRAPH, Act.CONVERT)


def move(group: Group, editor: Editor) -> str:
    editor.safety = "unsafe"
    editor.reach = "project"  # the new format may need configs and registration
    if other := next(iter(group.doing(Act.SAVE_WEIGHTS)), None):
        raise NoFix("model-path-also-weights", f"{where(other.call)} writes weights alone to the same path")
    changes = Changes(editor)
    if any(writer.save_format == "h5" for writer in group.writers) or all(t.endswith(H5) for t in group.texts):
        summary = _to_file(changes, group, is_file=True)
    elif not _needs_saved_model(group):
        is_named = any(t.endswith("/") for t in group.texts) or group.outside or group.commands or group.patterns
        keeps_folder = is_named or _file_names.obstacle(group, is_file=False)
        summary = _into_folder(changes, group) if keeps_folder else _to_file(changes, group, is_file=False)
    elif group.doing(*_KERAS_READERS) or any(writer.is_callback for writer in group.writers):
        summary = _to_both(changes, group)
    else:
        summary = _to_export(changes, group)
    changes.finish()
    return summary


def removed_arguments(access: Access) -> dict[str, ast.expr]:
    """Those that Keras 3 refuses even where the path is right."""
    if access.act is Act.LOAD or access.is_callback:
        names = ["options", "save_format"] if access.is_callback else ["options"]
    else:
        is_positional = len(access.call.args) > (3 if access.given.get("model") is None else 4)
        names = list(_KERAS_2_ONLY[1 if is_positional else 2 :])
    return {name: access.given[name] for name in names if name in access.given}


def drop_arguments(changes: Changes, access: Access, dropped: dict[str, ast.expr]) -> None:
    """A later positional argument would move up, so it is given by name."""
    first = min((access.call.args.index(a) for a in dropped.values() if a in access.call.args), default=None)
    later = [] if first is None else access.call.args[first:]
    moved = {name: value for name, value in access.given.items() if value in later and name not in dropped}
    if "include_optimizer" in access.given and "model" not in access.given and first is not None:
        moved |= {name: access.given[name] for name in {"include_optimizer"} - dropped.keys()}
    added = [f"{name}={fragments.fragment(value)}" for name, value in moved.items()]
    changes.change_arguments(access.call, [*dropped.values(), *moved.values()], added)


def _needs_saved_model(group: Group) -> bool:
    writers = group.writers
    if group.doing(Act.SAVE_GRAPH, Act.EXPORT, *_GRAPH_READERS) or any(m.needs_saved_model for m in group.outside):
        return True
    used = [sink.node for sink in group.sinks if sink.purpose is not Purpose.HARMLESS]
    if any(_NEEDS_SAVED_MODEL.search(text) for node in (*used, *group.commands) for text in _texts_around(node)):
        return True
    if any(literal(writer.given["signatures"]) is not None for writer in writers if "signatures" in writer.given):
        return True
    if group.doing(*_KERAS_READERS) or any(writer.is_callback for writer in writers):
        return False
    # Nothing is known to read it, so go by what may.
    if _file_groups.untraced(group, Act.LOAD):
        if not all(each.has_known_ending for found in group.members.values() for each in found):
            raise NoFix(
                "loader-with-unknown-path",
                f"{where(_file_groups.untraced(group, Act.LOAD)[0].call)} may load it, by an unknown path",
            )
        return False
    is_meant = any(writer.save_format == "tf" for writer in writers) or any(map(_FOR_SERVING.search, group.texts))
    return is_meant or bool(_file_groups.untraced(group, *_GRAPH_READERS))


def _texts_around(node: ast.expr) -> Iterator[str]:
    """The strings, the paths, and the names of the functions and keywords in the expression that `node` is part of."""
    whole = [node, *ancestors(node, statement_of(node))][-1]
    yield from (constant.value for constant in inside(whole, ast.Constant) if isinstance(constant.value, str))
    for call in inside(whole, ast.Call):
        yield inference.callee(call) or last_name(call.func) or ""
        yield from (keyword.arg for keyword in call.keywords if keyword.arg)
        yield from (each.text for given in signatures.arguments(call) for each in path_text.spellings(given))


def _to_file(changes: Changes, group: Group, *, is_file: bool) -> str:
    by_name = any("by_name" in reader.given for reader in group.doing(Act.LOAD_WEIGHTS))
    is_stated = any(writer.save_format == "h5" for writer in group.writers) and not group.texts[0].endswith(H5)
    suffix = ".h5" if is_file and (by_name or is_stated) else ".keras"
    name = _file_names.rename(changes, group, suffix, is_file=is_file)
    for writer in group.writers if suffix == ".keras" else ():
        changes.make_folder(writer, group.texts_of(writer), is_parent=True)
    _drop_leftovers(changes, group, suffix)
    return (
        f"Names the file `{name}` wherever it is written or read. Models saved under the old name are no longer read."
        + (" A path that the user gives needs that suffix too." if group.is_option else "")
        + _about_optimizer(group, suffix)
        + _file_names.what_is_left(group, *_KERAS_READERS, *_GRAPH_READERS)
    )


def _into_folder(changes: Changes, group: Group) -> str:
    """The folder keeps its name, for the code that lists, copies or removes it, or keeps other files in it."""
    _file_names.require_only_this_file(group)
    for writer in group.writers:
        changes.make_folder(writer, group.texts_of(writer), is_parent=False)
    for access in group.members:
        changes.put(access.path, changes.with_file(access.path, _INSIDE))
    _drop_leftovers(changes, group, ".keras")
    others = [*(mention.where for mention in group.outside), *map(where, group.commands)]
    return (
        f"Keeps the folder, which other code uses, and saves the model in it as `{_INSIDE}`. It is no longer a "
        "SavedModel, and models saved before are no longer read."
        + (" A path that the user gives has to be such a folder." if group.is_option else "")
        + (f" Left as it is: {_file_names.listed(others)}, which names the folder." if others else "")
        + _about_optimizer(group, ".keras")
        + _file_names.what_is_left(group, *_KERAS_READERS, *_GRAPH_READERS)
    )


def _to_export(changes: Changes, group: Group) -> str:
    return _export_calls.write(changes, group) + _file_names.what_is_left(group, *_KERAS_READERS)


def _to_both(changes: Changes, group: Group) -> str:
    _file_names.require_only_this_file(group)
    for writer in group.writers:
        if writer.model is None:
            raise NoFix(
                "callback-cannot-export",
                f"the folder is needed as a SavedModel, which the callback at {where(writer.call)} can't write",
            )
        statement = saves.statement_saving(writer.call)
        if not (isinstance(statement, ast.Expr) and is_lookup(writer.model)):
            raise NoFix(
                "save-cannot-be-repeated",
                f"both a SavedModel and a `.keras` file are needed, and {where(writer.call)} can't be repeated",
            )
        changes.kept(writer.path)
        saving = f"{fragments.fragment(writer.model)}.save({changes.with_file(writer.path, _INSIDE)})"
        changes.editor.insert_after(statement, saving, RANK)
    for reader in group.doing(*_KERAS_READERS):
        changes.put(reader.path, changes.with_file(reader.path, _INSIDE))
        _drop_from_reader(changes, reader, ".keras")
    summary = _export_calls.write(changes, group)
    return (
        f"Saves `{_INSIDE}` in the SavedModel's folder, and has Keras load that. {summary}".rstrip()
        + _file_names.what_is_left(group, *_KERAS_READERS)
    )


def _drop_leftovers(changes: Changes, group: Group, suffix: str) -> None:
    for access in group.members:
        if access in group.writers:
            # An HDF5 file can still leave the optimizer out.
            names = _KERAS_2_ONLY[suffix == ".h5" :]
            drop_arguments(changes, access, {name: access.given[name] for name in names if name in access.given})
        else:
            _drop_from_reader(changes, access, suffix)


def _drop_from_reader(changes: Changes, reader: Access, suffix: str) -> None:
    if reader.act is Act.LOAD_WEIGHTS:
        _weight_files.drop_leftovers(changes, reader, drops_by_name=suffix != ".h5")
    else:
        drop_arguments(changes, reader, removed_arguments(reader))


def _about_optimizer(group: Group, suffix: str) -> str:
    is_left_out = any(literal(writer.given.get("include_optimizer")) is False for writer in group.writers)
    return " The file now holds the optimizer too." if is_left_out and suffix == ".keras" else ""
