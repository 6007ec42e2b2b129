"""Moves a file of weights, with its writers and its readers, to a form that Keras 3 takes."""

import ast

from savemend.editing import fragments, spelling
from savemend.editing.editor import Editor
from savemend.errors import NoFix
from savemend.facts.saving import model_files, saved_objects
from savemend.facts.saving.model_files import H5, WEIGHTS, Access, Act
from savemend.inference import kinds, uses
from savemend.rules.files import _file_groups, _file_names
from savemend.rules.files._file_calls import Changes
from savemend.rules.files._file_groups import Group
from savemend.syntax import signatures
from savemend.syntax.tree import last_name, literal, method_call_on, module_of, parent, where

_STATUS_METHODS = ("expect_partial", "assert_consumed", "assert_existing_objects_matched", "assert_nontrivial_match")
# Before this release, `ModelCheckpoint` refuses `.h5`, and loading by name fails on the count of weights.
_WHOLE_H5_SINCE = (3, 8)


def move(group: Group, editor: Editor) -> str:
    editor.safety = "unsafe"
    try:
        return _rename(group, editor)
    except NoFix as reason:
        if not _may_hold_whole_model(group):
            raise
        return _save_whole_model(group, editor, str(reason))


def removed_arguments(access: Access) -> dict[str, ast.expr]:
    is_legacy = any(each.text.endswith(H5) and not each.text.endswith(WEIGHTS) for each in access.spellings)
    is_new = all(each.has_known_ending for each in access.spellings) and not is_legacy and not access.refused
    by_name = is_new and any(keyword.arg == "by_name" for keyword in access.call.keywords)
    return {
        name: access.given[name] for name in ("save_format", "options", *["by_name"] * by_name) if name in access.given
    }


def status_calls(load: Access) -> list[ast.Call]:
    """What is called on the status that Keras 2 returned for a TensorFlow checkpoint."""
    calls = (method_call_on(use.node, *_STATUS_METHODS) for use in uses.follow(load.call))
    return list(dict.fromkeys(filter(None, calls)))


def drop_leftovers(changes: Changes, access: Access, *, drops_by_name: bool = False) -> None:
    """Removes what only a TensorFlow checkpoint, or only Keras 2, had a use for."""
    dropped = removed_arguments(access)
    if "by_name" in access.given and (drops_by_name or "by_name" in dropped):
        if any(kinds.constants(access.given["by_name"]) or [True]):
            raise NoFix(
                "weights-loaded-by-name",
                f"{where(access.call)} loads by name, which Keras 3 does only from a legacy `.h5` file",
            )
        dropped |= {} if access.given["by_name"] in access.call.args else {"by_name": access.given["by_name"]}
    changes.change_arguments(access.call, dropped.values())
    for call in status_calls(access) if access.act is Act.LOAD_WEIGHTS else ():
        assert isinstance(call.func, ast.Attribute)
        statement = parent(call)
        if call.func.attr != "expect_partial":
            raise NoFix(
                "load-status-asserted", f"{where(call)} asserts on the status of the load, which Keras 3 doesn't return"
            )
        if call.func.value is access.call and not isinstance(statement, ast.Attribute):
            changes.put(call, changes.code(access.call))
        elif isinstance(statement, ast.Expr):
            changes.editor.remove(statement)
        else:
            raise NoFix("load-status-used", f"{where(call)} uses the status of the load, which Keras 3 doesn't return")


def replace_latest(changes: Changes, latest: Access) -> None:
    """`latest_checkpoint` knows only TensorFlow's checkpoints, and returns None for any others."""
    if any("://" in each.text for each in latest.spellings):
        raise NoFix(
            "latest-in-remote-folder", f"{where(latest.call)} looks for the latest checkpoint in a remote folder"
        )
    editor, call = changes.editor, latest.call
    takers = (signatures.call_passing(use.node) for use in uses.follow(call))
    if any(taker and last_name(taker.func) == "restore" for taker in takers):
        raise NoFix("latest-also-restored", f"what {where(call)} finds is also restored as a TensorFlow checkpoint")
    found = f"{spelling.spell(editor, 'glob.glob', call)}({changes.with_file(latest.path, f'*{WEIGHTS}')})"
    arguments = [found, f"key={spelling.spell(editor, 'os.path.getmtime', call)}", "default=None"]
    lead, tail = fragments.surroundings(call)
    changes.put(call, fragments.call("max", arguments, call, lead=lead, tail=tail))


def _rename(group: Group, editor: Editor) -> str:
    if other := next((a for a in group.members if a.act not in (Act.SAVE_WEIGHTS, Act.LOAD_WEIGHTS)), None):
        raise NoFix("weights-path-also-whole-model", f"{where(other.call)} takes the same path for a whole model")
    formats = {writer.save_format for writer in group.writers}
    is_file = "h5" in formats or ("tf" not in formats and all(t.endswith((*H5, ".keras")) for t in group.texts))
    readers = [reader for latest in group.latest for reader in _file_groups.loaders_of(latest)]
    for load in [] if is_file else [*group.doing(Act.LOAD_WEIGHTS), *readers]:
        if load.model and saved_objects.is_unbuilt(load.model):
            raise NoFix(
                "reader-not-built-yet",
                f"the model at {where(load.call)} must first be built, since only a checkpoint waits for that",
            )
    changes = Changes(editor)
    name = _file_names.rename(changes, group, WEIGHTS, is_file=is_file)
    for writer in [] if is_file else group.writers:
        changes.make_folder(writer, group.texts_of(writer), is_parent=True)
    for latest in group.latest:
        replace_latest(changes, latest)
    for access in dict.fromkeys([*group.members, *readers]):
        drop_leftovers(changes, access, drops_by_name=True)
    changes.finish()
    return (
        f"Names the file `{name}` wherever it is written or read. Files saved under the old name are no longer read."
        + (" A path that the user gives needs that suffix too." if group.is_option else "")
        + _file_names.what_is_left(group, Act.LOAD_WEIGHTS)
    )


def _may_hold_whole_model(group: Group) -> bool:
    """Keras 3 still writes a whole model to `.h5`, and still loads weights from that, even by name."""
    for writer in group.doing(Act.SAVE_WEIGHTS):
        models = model_files.models_of(writer)
        endings = (".h5",) if writer.is_callback else H5
        is_h5 = all(each.text.endswith(endings) and not each.text.endswith(WEIGHTS) for each in writer.spellings)
        is_plain = (
            literal(writer.given["save_weights_only"]) is True if writer.is_callback else len(writer.call.args) < 3
        )
        if not (is_h5 and is_plain and models and all(map(saved_objects.is_graph_model, models))):
            return False
    return not any(status_calls(reader) for reader in group.doing(Act.LOAD_WEIGHTS))


def _save_whole_model(group: Group, editor: Editor, reason: str) -> str:
    changes = Changes(editor)
    for writer in group.doing(Act.SAVE_WEIGHTS):
        dropped = list(removed_arguments(writer).values())
        if not writer.is_callback:
            changes.change_arguments(writer.call, dropped)
            old = fragments.fragment(writer.call.func)
            changes.put(writer.call, changes.code(writer.call).replace(old, old.removesuffix("_weights"), 1))
        elif (flag := writer.given["save_weights_only"]) in writer.call.args:
            changes.put(flag, "False")
            changes.change_arguments(writer.call, dropped)
        else:
            changes.change_arguments(writer.call, [*dropped, flag])
    changes.finish()
    is_recent = any(access.is_callback or "by_name" in access.given for access in group.members)
    is_too_old = is_recent and module_of(group.writers[0].call).index.oldest_keras_3 < _WHOLE_H5_SINCE
    return f"Saves the whole model under the same name, from which `load_weights` still loads, because {reason}." + (
        " That needs Keras {}.{} or later.".format(*_WHOLE_H5_SINCE) if is_too_old else ""
    )
