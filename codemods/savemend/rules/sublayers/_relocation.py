"""Moves the making of a layer out of `call`, to `__init__` or `build`."""

import ast

from savemend import inference
from savemend.catalog import frameworks
from savemend.editing import fragments, layout, members, naming, statements
from savemend.editing.editor import LAST, Editor
from savemend.errors import NoFix
from savemend.facts import outsiders, phases
from savemend.inference import classes
from savemend.inference.values import is_none
from savemend.rules.sublayers import _forward_pass
from savemend.syntax import signatures
from savemend.syntax.scopes import bindings_of, function_of, owner_of
from savemend.syntax.tree import (
    Comprehension,
    Def,
    Loop,
    ancestors,
    call_of,
    inside,
    is_stored,
    is_within,
    last_name,
    literal,
    parent,
    statement_of,
    where,
)


def move_out_of_call(editor: Editor, maker: ast.Call, cls: ast.ClassDef) -> str:
    """Returns the name of the attribute that now holds the layer."""
    method = classes.method_around(maker)
    assert method is not None
    _require_once(maker, method, cls)
    if builder := next((use for use in classes.references(cls, "call") if call_of(use)), None):
        raise NoFix("call-is-run-directly", f"{where(builder)} runs `call` itself, and may want new layers each time")
    build = classes.own_method(cls, "build")
    shape = build.args.args[1].arg if build and len(build.args.args) > 1 else "input_shape"
    substitutes = _substitutes(maker, method, shape)
    needs_build = any(shape in text for text in substitutes.values()) or _reads_what_build_sets(maker, substitutes, cls)
    statement = statement_of(maker)
    local = last_name(statement.targets[0]) if isinstance(statement, ast.Assign) and statement.value is maker else None
    own = _forward_pass.replaced_attribute(maker)
    if own and any(
        is_stored(use) and use is not own and literal(getattr(parent(use), "value", use)) is not None
        for use in classes.references(cls, own.attr)
    ):
        raise NoFix("layer-attribute-also-assigned", f"`self.{own.attr}` is also assigned elsewhere")
    name = (
        own.attr
        if own
        else naming.attribute(editor, cls, *filter(None, [local]), naming.snake_case(last_name(maker.func) or "layer"))
    )
    # What `call` assigned came after all that `build` makes, and old files place weights by order.
    needs_build = needs_build or bool(own and build)
    line = f"self.{name} = {fragments.fragment(maker, substitutes)}"
    target = build if needs_build else classes.own_method(cls, "__init__")
    if classes.self_name(method) != "self" or (target and classes.self_name(target) != "self"):
        raise NoFix("instance-is-not-self", "the methods don't all call their instance `self`")
    line = layout.wrapped(line, statements.indent_of(method.body[0]), method)
    if target:
        _add_to(editor, target, line, maker)
    elif needs_build:
        members.add_build(editor, cls, line, _rank(maker))
    else:
        members.add_to_init(editor, cls, line, _rank(maker))
    if own:
        above, beside = editor.cut(statement)
        if kept := f"{above}{beside.strip()}".strip():
            editor.insert_before(statement, kept)
    else:
        editor.replace(maker, f"self.{name}", moves_comments=True)
    return name


def _rank(maker: ast.Call) -> int:
    return maker.lineno * 200 + min(maker.col_offset, 199)


def _add_to(editor: Editor, method: Def, line: str, maker: ast.Call) -> None:
    """At the end, where the attributes that it reads are set, but before `build` says that it is done."""
    marks = (
        s
        for s in method.body
        if method.name == "build"
        and ("built" in ast.unparse(s) or any(is_within(c, s) for c in classes.super_calls(method)))
    )
    if (mark := next(marks, None)) is method.body[-1] and mark:
        editor.insert_before(mark, line, _rank(maker))
    else:
        members.add_at_end(editor, method, line, min(_rank(maker), LAST - 5))


def _require_once(maker: ast.expr, method: Def, cls: ast.ClassDef) -> None:
    if function_of(maker) is not method or any(isinstance(a, Loop | Comprehension) for a in ancestors(maker, method)):
        raise NoFix("layer-made-in-loop", "it is made in a loop or a nested function, so there may be several")
    if method.name != "call":
        users = phases.users_of(method, cls)
        caller = classes.method_around(users[0])
        if len(users) > 1 or caller is None:
            raise NoFix(
                "layer-helper-is-shared",
                f"`{method.name}` is used in several places, and each makes a layer of its own",
            )
        _require_once(users[0], caller, cls)


def _substitutes(node: ast.expr, method: Def, shape: str) -> dict[ast.AST, str]:
    """Code that means the same outside `call`, for each part of `node` that uses a local."""
    found: dict[ast.AST, str] = {}
    for name in (name for name in inside(node, ast.Name) if not is_stored(name) and not classes.is_self(name)):
        bindings = [b for b in bindings_of(name) if owner_of(b) is method]
        if not bindings:
            continue
        statement = parent(bindings[0])
        if method.name == "call" and bindings == signatures.positional(method)[1:2] and (part := _dimension(name)):
            found[part] = f"{shape}[{ast.unparse(part.slice)}]"
        elif len(bindings) == 1 and isinstance(statement, ast.Assign) and not _computes(statement.value):
            text = fragments.fragment(statement.value, _substitutes(statement.value, method, shape))
            found[name] = (
                f"({text})"
                if isinstance(statement.value, ast.BinOp | ast.IfExp | ast.BoolOp)
                and not isinstance(parent(name), ast.Call | ast.keyword)
                else text
            )
        else:
            raise NoFix(
                "layer-needs-call-time-value",
                f"its arguments depend on `{name.id}`, which is known only during the call",
            )
    return found


def _dimension(name: ast.Name) -> ast.Subscript | None:
    """The `inputs.shape[-1]` around `inputs`, for any dimension but the batch's."""
    above = parent(name)
    is_shape = getattr(above, "attr", None) == "shape" or (above and inference.callee(above) == frameworks.STATIC_SHAPE)
    item = parent(above) if above and is_shape else None
    return (
        item if isinstance(item, ast.Subscript) and type(literal(item.slice)) is int and literal(item.slice) else None
    )


def _computes(value: ast.expr) -> bool:
    harmless = {"builtins.int", "builtins.max", "builtins.min", frameworks.STATIC_SHAPE}
    return any(inference.callee(call) not in harmless for call in inside(value, ast.Call))


def _reads_what_build_sets(maker: ast.Call, substitutes: dict[ast.AST, str], cls: ast.ClassDef) -> bool:
    text = fragments.finished(fragments.fragment(maker, substitutes))
    read = {
        use.attr
        for use in ast.walk(ast.parse(f"({text})"))
        if isinstance(use, ast.Attribute) and last_name(use.value) == "self"
    }
    stores = [use for name in read for use in classes.references(cls, name) if is_stored(use)]
    if not all(map(phases.during_construction, stores)):
        raise NoFix("layer-arguments-change", "its arguments may change after the layer is built")
    if outside := next(
        (use for name in sorted(read) for use in outsiders.changes(cls, name) if is_stored(use)),
        None,
    ):
        raise NoFix("layer-arguments-changed-outside", f"{where(outside)} may change one of its arguments")
    is_guarded = any(isinstance(above, ast.If | ast.IfExp) for above in ancestors(maker, classes.method_around(maker)))
    holders = {function_of(store) for store in stores}
    is_sure = all(isinstance(parent(statement_of(s)), Def) for s in stores) and not any(
        h and inside(h, ast.Return) for h in holders
    )
    if is_guarded and read and not (is_sure and _reads_only_settings(maker, cls)):
        raise NoFix("layer-made-on-condition", "it is made on a condition, without which its arguments may not exist")
    if any(classes.class_around(store) not in classes.lineage(cls) for store in stores):
        raise NoFix("layer-argument-set-by-subclass", "a subclass sets one of its arguments")
    return any(entry.method.name == "build" for store in stores for entry in phases.entries(store))


def _reads_only_settings(maker: ast.Call, cls: ast.ClassDef) -> bool:
    """Whether each `self.x` among the arguments is passed as it is, and is never None."""
    reads = [use for use in inside(maker, ast.Attribute) if classes.is_self(use.value)]
    is_direct = all(signatures.call_passing(read) is maker for read in reads)
    return is_direct and not any(map(is_none, inference.values_of_any(reads)))
