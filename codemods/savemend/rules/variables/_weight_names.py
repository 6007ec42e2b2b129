"""Chooses a weight's name. Keras 2 needs one, and one that is unique in the layer; Keras 3 refuses `/`."""

import ast

from savemend.editing import fragments, naming
from savemend.editing.editor import Editor
from savemend.editing.style import style_of
from savemend.errors import NoFix
from savemend.inference import classes, kinds
from savemend.inference.uses import Role, Use
from savemend.rules.variables import _weight_keys
from savemend.syntax.scopes import function_of, reads_of
from savemend.syntax.signatures import call_passing
from savemend.syntax.tree import (
    Comprehension,
    ancestors,
    code,
    dotted,
    inside,
    last_name,
    literal,
    parent,
    statement_of,
)


def stem(call: ast.Call, found: list[Use]) -> str:
    """What the program calls the variable."""
    holders = sorted((use for use in found if use.role in (Role.STORED, Role.BOUND)), key=lambda u: u.role.value)
    beside = (
        other for other in inside(function_of(call) or call, ast.Call) if ast.dump(other.func) == ast.dump(call.func)
    )
    if holders and holders[0].nesting and len(list(beside)) > 1:
        holders.sort(key=lambda use: bool(use.nesting))  # the others may go into the same container
    is_shared = isinstance(statement_of(call), ast.Return) and len({last_name(use.node) for use in holders}) > 1
    return (str(last_name(holders[0].node)).strip("_") if holders and not is_shared else "") or "weight"


def name_code(editor: Editor, call: ast.Call, given: ast.expr | None, base: str) -> str:
    text = literal(given)
    if given and isinstance(text, str) and text:
        if _weight_keys.is_free_key(text.replace("/", "_"), call):
            return style_of(call).string(text.replace("/", "_")) if "/" in text else fragments.fragment(given)
    elif given is not None:
        return _computed(given)
    return unique_code(editor, call, base, is_key=True)


def unique_code(editor: Editor, call: ast.expr, base: str, *, strict: bool = False, is_key: bool = False) -> str:
    """Code for a name that differs for each thing that `call` makes.

    With `strict`, a loop may get a counter. With `is_key`, the name must be free among the layer's checkpoint keys.
    """
    string = style_of(call).string
    fixed = "".join(f"_{part}" for part in _positions(call))
    counters = "".join(f"_{{{counter}}}" for counter in _counters(editor, call, strict))
    while is_key and not counters and not _weight_keys.is_free_key(f"{base}{fixed}", call):
        fixed += "_weight"
    return string(f"{base}{counters}{fixed}", "f" if counters else "")


def _computed(name: ast.expr) -> str:
    string = style_of(name).string
    parts = [part for part in inside(name, ast.Constant) if isinstance(part.value, str)]
    if all(map(_is_free_of_slash, _inputs(name))):
        if not any("/" in str(part.value) for part in parts):
            return fragments.fragment(name)
        if not inside(name, ast.Div):
            return fragments.fragment(name).replace("/", "_")
    is_text = bool(parts) and not isinstance(name, ast.IfExp | ast.BoolOp | ast.Subscript)
    text = fragments.operand(name) if is_text else f"str({fragments.fragment(name)})"
    return f"{text}.replace({string('/')}, {string('_')})"


def _inputs(node: ast.expr) -> list[ast.expr]:
    """The values that are put into a string."""
    match node:
        case ast.Constant(value=str()):
            return []
        case ast.JoinedStr(values=parts) | ast.Tuple(elts=parts):
            return [found for part in parts for found in _inputs(part)]
        case ast.FormattedValue(value=value) | ast.Call(func=ast.Name(id="str"), args=[value]):
            return _inputs(value)
        case ast.BinOp(op=ast.Add() | ast.Mod()) if not kinds.is_integer(node):
            return _inputs(node.left) + _inputs(node.right)
        case ast.Call(func=ast.Attribute(value=ast.Constant(), attr="format"), keywords=[]):
            return [found for argument in node.args for found in _inputs(argument)]
    return [node]


def _is_free_of_slash(node: ast.expr) -> bool:
    texts = kinds.constants(node)
    is_own_name = classes.is_self_attribute(node) and last_name(node) == "name"
    is_plain = texts is not None and all(isinstance(text, str) and "/" not in text for text in texts)
    return (is_own_name or is_plain or kinds.is_integer(node)) and "/" not in ast.unparse(node)


def _positions(call: ast.expr) -> list[str]:
    """Where the variable stands among others in the same container, as far as the code spells it out."""
    found: list[object] = []
    statement = statement_of(call)
    for node in (call, *ancestors(call, statement)):
        above = parent(node)
        if isinstance(above, ast.List | ast.Tuple) and len(above.elts) > 1 and not _is_unpacked(above):
            found.append(above.elts.index(node))  # type: ignore[arg-type]
        elif isinstance(above, ast.Dict) and node in above.values:
            key = literal(above.keys[above.values.index(node)])
            found.append(key if isinstance(key, str) and key.isidentifier() else above.values.index(node))
        elif isinstance(node, ast.keyword) and len(getattr(above, "keywords", ())) > 1:
            found.append(node.arg)
    for target in getattr(statement, "targets", ()):
        if isinstance(target, ast.Subscript) and str(key := literal(target.slice)).isalnum() and key is not ...:
            found.append(key)
    return [str(part) for part in reversed(found)]


def _is_unpacked(display: ast.expr) -> bool:
    statement = parent(display)
    return isinstance(statement, ast.Assign) and isinstance(statement.targets[0], ast.Tuple)


def _counters(editor: Editor, call: ast.expr, strict: bool) -> list[str]:
    """Expressions that tell apart the variables that one call makes in loops."""
    counters: list[str | None] = []
    for above in ancestors(call, function_of(call)):
        if isinstance(above, Comprehension):
            counters += [_index_of(editor, g) or _enumerate(editor, g) for g in reversed(above.generators)]
        elif isinstance(above, ast.For | ast.While):
            counters.append(_index_of(editor, above) if isinstance(above, ast.For) else None)
    container = _growing_container(call)
    is_alone = container is not None and len(_additions(container)) <= 1
    if container and (None in counters or not counters or not is_alone):
        inner = [
            c
            for above in ancestors(call, statement_of(call))
            if isinstance(above, Comprehension)
            for c in counters[:1]
            if c
        ]
        return [f"len({dotted(container)})", *inner]
    for loop in (above for above in ancestors(call, function_of(call)) if strict and None in counters):
        if isinstance(loop, ast.While):
            raise NoFix("name-in-uncounted-loop", "it is made in a loop that has no counter")
        if isinstance(loop, ast.For) and not _index_of(editor, loop):
            counters.append(_enumerate(editor, loop))
    return [counter for counter in reversed(counters) if counter]


def _index_of(editor: Editor, loop: ast.For | ast.comprehension) -> str | None:
    """The loop's own counter, as `range` or `enumerate` gives it."""
    maker = last_name(loop.iter.func) if isinstance(loop.iter, ast.Call) else None
    counter = loop.target.elts[0] if maker == "enumerate" and isinstance(loop.target, ast.Tuple) else loop.target
    is_counted = maker == "range" or (maker == "enumerate" and counter is not loop.target)
    if not (is_counted and isinstance(counter, ast.Name)):
        return None
    if counter.id != "_" or reads_of(counter):
        return counter.id
    name = naming.lasting(counter, "i", "j", "index", meaning=loop)
    editor.replace(counter, name)
    return name


def _enumerate(editor: Editor, generator: ast.comprehension | ast.For) -> str:
    index = naming.lasting(generator.target, "i", "j", "index", meaning=generator)
    is_bare_tuple = isinstance(generator.target, ast.Tuple) and fragments.fragment(generator.target) != code(
        generator.target
    )
    editor.surround(generator.target, f"{index}, (" if is_bare_tuple else f"{index}, ", ")" if is_bare_tuple else "")
    editor.surround(generator.iter, "enumerate(", ")")
    return index


def _growing_container(call: ast.expr) -> ast.expr | None:
    """The list or dict that the variable is added to, straight away or by way of a local name."""
    statement = statement_of(call)
    target = statement.targets[0] if isinstance(statement, ast.Assign) else None
    if isinstance(target, ast.Subscript) and literal(target.slice) is ...:
        return target.value if dotted(target.value) else None
    for node in [call, *(reads_of(target) if isinstance(target, ast.Name) else [])]:
        adding = call_passing(node)
        if adding and isinstance(adding.func, ast.Attribute) and adding.func.attr == "append":
            container = adding.func.value
            return container if classes.is_self_attribute(container) or (node is call and dotted(container)) else None
    return None


def _additions(container: ast.expr) -> list[ast.Call]:
    function = function_of(container) or container
    return [call for call in inside(function, ast.Call) if dotted(call.func) == f"{dotted(container)}.append"]
