"""Stores a layer on `self`, beside whatever else holds it."""

import ast

from savemend.editing import fragments, members, naming
from savemend.editing.editor import FIRST, Editor
from savemend.errors import NoFix
from savemend.facts import phases
from savemend.inference import classes
from savemend.inference.uses import Role
from savemend.rules.sublayers import _closures
from savemend.rules.sublayers._closures import Hidden
from savemend.syntax.scopes import bindings_in, function_of, scope_of
from savemend.syntax.tree import (
    Def,
    Loop,
    ancestors,
    block_of,
    is_stored,
    last_name,
    method_call_on,
    parent,
    place,
    runs_whenever,
    statement_in,
    statement_of,
)

_SIMPLE = ast.Assign | ast.AnnAssign | ast.AugAssign | ast.Expr


def store_on_self(editor: Editor, hidden: Hidden, method: Def, cls: ast.ClassDef) -> str:
    """Returns the name of the new attribute."""
    this = classes.self_name(method)
    if this is None:
        raise NoFix("closure-in-static-method", "the method has no `self`")
    if isinstance(hidden.source, ast.arg):
        name = hidden.source.arg
        if len(bindings_in(method, name)) > 1:
            raise NoFix("closure-parameter-reassigned", f"`{name}` is assigned again in `__init__`")
        attribute = naming.attribute(editor, cls, name, f"{name}_layer")
        editor.witness = members.add_to_init(editor, cls, f"{this}.{attribute} = {name}", hidden.source.lineno)
        return attribute

    name, after, is_container = _local_holding(editor, hidden, hidden.source)
    if phases.before_super_init(after):
        if parent(after) is not method or method.name != "__init__":
            raise NoFix("closure-layer-before-super-init", "it is made before `super().__init__()`")
        after = statement_of(classes.super_calls(method)[-1])
    loops = [above for above in ancestors(after, method) if isinstance(above, Loop | Def)]
    is_repeated = bool(loops) and not (_closures.is_late_bound(hidden) and function_of(after) is method)
    if is_repeated or _runs_more_than_once(method, cls):
        attribute = naming.attribute(editor, cls, _plural(name), meaning=(method, name))
        _start_list(editor, attribute, after, method, cls)
        line = f"{this}.{attribute}.append({name})"
    else:
        wishes = name, _plural(name) if is_container else f"{name}_layer"
        attribute = naming.attribute(editor, cls, *wishes, meaning=(after, name))
        line = f"{this}.{attribute} = {name}"
    if after is statement_of(hidden.source) and editor.is_replaced(hidden.source):
        editor.insert_before(after, line, after.lineno + 1)
    else:
        editor.insert_after(after, line, after.lineno if is_container else None)
    return attribute


def _local_holding(editor: Editor, hidden: Hidden, call: ast.Call) -> tuple[str, ast.stmt, bool]:
    """A local name for the layer or its container, and the statement after which that is complete."""
    statement = statement_of(call)
    bound = next((use for use in hidden.uses if use.role is Role.BOUND and statement_of(use.node) is statement), None)
    is_default = hidden.uses[0].role is Role.DEFAULT
    local = bound.node if bound and isinstance(bound.node, ast.Name) else None
    if bound and local and isinstance(statement, _SIMPLE) and scope_of(local) is scope_of(statement):
        return local.id, _completed(local, statement) if bound.nesting else statement, bool(bound.nesting)
    if not (runs_whenever(call, statement) or (is_default and _default_runs_once(call, statement))):
        raise NoFix(
            "closure-layer-has-no-name", "it is made inside a comprehension or a condition, and has no name there"
        )
    if not isinstance(statement, _SIMPLE | ast.Return | Def):
        raise NoFix("closure-layer-in-block-head", "it is made in the head of a block, and has no name there")
    name = naming.lasting(call, naming.snake_case(last_name(call.func) or "layer"))
    editor.insert_before(statement, f"{name} = {fragments.fragment(call)}", statement.lineno)
    editor.replace(call, name, moves_comments=True)
    return name, statement, False


def _completed(container: ast.Name, filling: ast.stmt) -> ast.stmt:
    """Keras copies or wraps a list that it is given, so that must happen after the last change to it."""
    function = function_of(container)
    assert function is not None
    bindings = bindings_in(function, container.id)
    block = block_of(statement_of(bindings[0])) if bindings and not isinstance(bindings[0], ast.arg) else []
    holder = parent(block[0]) if block else None
    mentions = [node for node in ast.walk(function) if isinstance(node, ast.Name) and node.id == container.id]
    changes = [filling, *(n for n in mentions if function_of(n) is function and _changes(n))]
    if holder is None or not all(holder in ancestors(change) for change in changes):
        raise NoFix("closure-list-filled-elsewhere", f"`{container.id}` is filled in several places")
    last = max((statement_in(holder, change) for change in changes), key=place)
    if last not in block:
        raise NoFix("closure-list-filled-in-other-branch", f"`{container.id}` is filled in several places")
    return last


def _changes(name: ast.Name) -> bool:
    above = parent(name)
    is_item_set = isinstance(above, ast.Subscript) and is_stored(above)
    is_method = method_call_on(name, "append", "extend", "insert", "update", "reverse", "sort", "pop") is not None
    return is_item_set or is_method or isinstance(above, ast.AugAssign)


def _start_list(editor: Editor, attribute: str, after: ast.stmt, method: Def, cls: ast.ClassDef) -> None:
    entries = phases.entries(after)
    outermost = {entry.method for entry in entries}
    start = entries[0].method
    if len(outermost) == 1 and classes.class_defining(start) is cls:
        # Begun where it is filled, the list doesn't grow if `build` runs again.
        first = min((statement_in(start, entry.site) for entry in entries), key=place)
        editor.insert_before(first, f"{classes.self_name(start)}.{attribute} = []", FIRST)
    else:
        members.add_to_init(editor, cls, f"{members.self_in_init(cls)}.{attribute} = []", method.lineno)


def _runs_more_than_once(method: Def, cls: ast.ClassDef) -> bool:
    if method.name in phases.CONSTRUCTION:
        return False
    users = phases.users_of(method, cls)
    caller = classes.method_around(users[0])
    is_once = len(users) == 1 and caller and runs_whenever(users[0], statement_of(users[0]))
    in_loop = any(isinstance(above, Loop | Def) for above in ancestors(users[0], caller))
    return not (is_once and caller and caller is not method and not in_loop and not _runs_more_than_once(caller, cls))


def _default_runs_once(call: ast.Call, statement: ast.stmt) -> bool:
    function = next(above for above in ancestors(call) if isinstance(above, Def | ast.Lambda))
    return function is statement or runs_whenever(function, statement)


def _plural(name: str) -> str:
    return "sublayers" if name in ("layer", "layers") else f"{name.removesuffix('_layer')}_layers"
