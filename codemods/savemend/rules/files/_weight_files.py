"""Moves a file of weights, with its writers and its readers, to a form that Keras 3 takes."""

import ast
import re
from collections.abc import Iterator

from savemend import inference
from savemend.catalog import frameworks
from savemend.editing import fragments, spelling
from savemend.editing.editor import Editor
from savemend.errors import NoFix
from savemend.facts.saving.accesses import H5, WEIGHTS, Access, Act
from savemend.inference import classes, kinds, uses
from savemend.inference.values import NOTHING, Class, Closure, Result
from savemend.rules.files import _file_groups, _file_names
from savemend.rules.files._file_calls import Changes
from savemend.rules.files._file_groups import Group
from savemend.syntax import signatures
from savemend.syntax.tree import (
    block_of,
    dotted,
    inside,
    last_name,
    literal,
    method_call_on,
    parent,
    place,
    statement_of,
    where,
)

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
        if load.model and is_unbuilt(load.model):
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
        models = writer.subjects
        endings = (".h5",) if writer.is_callback else H5
        is_h5 = all(each.text.endswith(endings) and not each.text.endswith(WEIGHTS) for each in writer.spellings)
        is_plain = (
            literal(writer.given["save_weights_only"]) is True if writer.is_callback else len(writer.call.args) < 3
        )
        if not (is_h5 and is_plain and models and all(map(_is_graph_model, models))):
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
    is_too_old = is_recent and group.index.oldest_keras_3 < _WHOLE_H5_SINCE
    return f"Saves the whole model under the same name, from which `load_weights` still loads, because {reason}." + (
        " That needs Keras {}.{} or later.".format(*_WHOLE_H5_SINCE) if is_too_old else ""
    )


def _is_graph_model(model: ast.expr) -> bool:
    """Whether it is a `Sequential` or a functional model, whose config Keras makes by itself."""
    values = kinds.known(inference.values_of(model))
    return bool(values) and all(
        isinstance(v, Result) and v.call and re.match(r"keras\.(Model|Sequential|applications)", v.callee)
        for v in values
    )


def is_unbuilt(model: ast.expr) -> bool:
    """Whether this subclassed model was made just before, and has had no reason to make its weights."""
    name = dotted(model)
    for earlier in _run_before(statement_of(model)):
        if name and isinstance(earlier, ast.Assign) and list(map(dotted, earlier.targets)) == [name]:
            made = inference.values_of(earlier.value.func) if isinstance(earlier.value, ast.Call) else NOTHING
            return bool(made) and all(isinstance(v, Class) and _builds_when_called(v.node) for v in made)
        mentions = [node for node in ast.walk(earlier) if dotted(node) == name]
        # A function may reach a global or an attribute without being given it.
        calls_own = any(isinstance(v, Closure) for c in inside(earlier, ast.Call) for v in inference.values_of(c.func))
        if calls_own or not all(method_call_on(node, "compile") for node in mentions):
            return False
    return False


def _run_before(statement: ast.stmt) -> Iterator[ast.AST]:
    """Latest first, and on through the tests of the `if` statements around it."""
    yield from reversed([s for s in block_of(statement) if place(s) < place(statement)])
    if isinstance(branch := parent(statement), ast.If):
        yield branch.test
        yield from _run_before(branch)


def _builds_when_called(cls: ast.ClassDef) -> bool:
    if {base.name for base in classes.external_bases(cls)} != {frameworks.MODEL}:
        return False
    members = classes.lineage(cls)
    if classes.find_method(cls, "__new__") or any(a.attr == "built" for m in members for a in inside(m, ast.Attribute)):
        return False
    return not any(_builds_model(call) for member in members for call in inside(member, ast.Call))


def _builds_model(call: ast.Call) -> bool:
    """Whether this call, in a model's class, runs the model or makes it a functional one."""
    name = last_name(call.func)
    if classes.is_self(call.func) or (classes.is_self_attribute(call.func) and name in ("build", "predict")):
        return True
    is_given_graph = name == "__init__" and sum(not isinstance(a, ast.Starred) for a in call.args) > 1
    return (
        is_given_graph or inference.callee(call) == frameworks.INPUT or any(k.arg == "outputs" for k in call.keywords)
    )
