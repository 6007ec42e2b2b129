"""What lists, tuples and dicts hold."""

import ast
from collections.abc import Iterable

from savemend import inference
from savemend.catalog import frameworks
from savemend.inference.values import (
    NOTHING,
    UNKNOWN,
    Frame,
    Holding,
    Kind,
    Many,
    Result,
    Row,
    Value,
    Values,
    Written,
    only,
)
from savemend.syntax.tree import Comprehension, is_stored, literal, method_call_on, parent

Display = ast.List | ast.Tuple | ast.Set | ast.Dict
ADD_ONE = ("append", "add", "insert", "setdefault")
ADD_MANY = ("extend", "update")
SAME_ELEMENTS = frozenset(f"builtins.{name}" for name in ("list", "tuple", "reversed", "sorted", "iter"))
MAPPINGS = frozenset({"builtins.dict", "collections.OrderedDict", "collections.defaultdict"})
# What `build` receives may be a list of shapes, so what looks like a dimension may be a shape.
_SLICED: dict[Value, Kind] = {**{kind: kind for kind in Kind}, Kind.INTEGER: Kind.SHAPE}


def is_container(value: Value) -> bool:
    if isinstance(value, Result):
        return value.callee in MAPPINGS
    if isinstance(value, Written):
        return isinstance(value.node, Display | Comprehension)
    return isinstance(value, Holding | Many | Row)


def is_integer(value: Value) -> bool:
    return value is Kind.INTEGER or (isinstance(value, Written) and type(literal(value.node)) is int)


def unordered(values: Values) -> Values:
    """A container with the elements of `values`, no longer known by position."""
    return only(Many(item(values, None)))


def added_through(reads: Iterable[ast.expr], frame: Frame | None) -> Values:
    """What `x.append(…)`, `x[key] = …` and their like add, where each of `reads` is an `x`."""
    added = NOTHING
    for read in reads:
        above = parent(read)
        if (call := method_call_on(read, *ADD_ONE)) and call.args:
            added |= only(Holding(call.args[-1], frame))
        elif (call := method_call_on(read, *ADD_MANY)) and call.args:
            added |= unordered(inference.values_of(call.args[0], frame))
        elif isinstance(above, ast.Subscript) and above.value is read and is_stored(above):
            statement = parent(above)
            added |= only(Holding(statement.value, frame)) if isinstance(statement, ast.Assign) else UNKNOWN
    return added


def subscript(node: ast.Subscript, frame: Frame | None) -> Values:
    values = inference.values_of(node.value, frame)
    if isinstance(node.slice, ast.Slice):
        held = frozenset(filter(is_container, values))
        rest = frozenset(
            value if _may_be_tensor(value) else _SLICED.get(value, Kind.UNKNOWN) for value in values - held
        )
        return rest | (unordered(held) if held else NOTHING)
    key = literal(node.slice)
    return item(values, key if isinstance(key, int | str) else None)


def item(values: Values, key: int | str | None) -> Values:
    """What `value[key]` can be. A key of None stands for any."""
    return NOTHING.union(*[_item(value, key) for value in values])


def iterated(values: Values) -> Values:
    mappings = frozenset(filter(is_mapping, values))
    return UNKNOWN if mappings else item(values, None)


def contents(values: Values, levels: int = 3) -> Values:
    """`values`, with each container replaced by what it holds."""
    held = frozenset(filter(is_container, values))
    return values - held | (contents(item(held, None), levels - 1) if held and levels else NOTHING)


def _may_be_tensor(value: Value) -> bool:
    """A part of a tensor counts as the tensor."""
    if isinstance(value, Result):
        return value.callee in ("", frameworks.INPUT) or frameworks.is_op(value.callee)
    return isinstance(value, Written) and isinstance(value.node, ast.BinOp | ast.UnaryOp)


def is_mapping(value: Value) -> bool:
    if isinstance(value, Written):
        return isinstance(value.node, ast.Dict | ast.DictComp)
    return isinstance(value, Result) and value.callee in MAPPINGS


def _item(value: Value, key: int | str | None) -> Values:
    match value:
        case _ if value in (Kind.SYMBOLIC, Kind.OPEN) or _may_be_tensor(value):
            return only(value)
        case Kind.SHAPE | Kind.INTEGER:
            return only(Kind.INTEGER)
        case Many():
            return value.elements
        case Row(parts):
            return parts[key] if isinstance(key, int) and -len(parts) <= key < len(parts) else NOTHING.union(*parts)
        case Holding():
            return inference.values_of(value.element, value.frame)
        case Result(call=ast.Call() as call) if value.callee in MAPPINGS:
            entries = [k.value for k in call.keywords if k.arg and key in (None, k.arg)]
            copied = inference.values_of_any(call.args, value.frame)
            return inference.values_of_any(entries, value.frame) | item(copied, key)
        case Written():
            return _written_item(value.node, key, value.frame)
    return UNKNOWN


def _written_item(node: ast.expr, key: int | str | None, frame: Frame | None) -> Values:
    match node:
        case ast.List(elts=elements) | ast.Tuple(elts=elements) | ast.Set(elts=elements):
            spread = [element.value for element in elements if isinstance(element, ast.Starred)]
            if isinstance(key, int) and not spread and -len(elements) <= key < len(elements):
                return inference.values_of(elements[key], frame)
            plain = [element for element in elements if not isinstance(element, ast.Starred)]
            return inference.values_of_any(plain, frame) | item(inference.values_of_any(spread, frame), None)
        case ast.Dict():
            pairs = list(zip(node.keys, node.values, strict=True))
            chosen = [value for name, value in pairs if name and (key is None or literal(name) in (key, ...))]
            spread = [value for name, value in pairs if name is None]
            return inference.values_of_any(chosen, frame) | item(inference.values_of_any(spread, frame), key)
        case ast.ListComp(elt=element) | ast.SetComp(elt=element) | ast.GeneratorExp(elt=element):
            return inference.values_of(element, frame)
        case ast.DictComp():
            return inference.values_of(node.value, frame)
        case ast.Constant(value=None):
            return NOTHING
    return UNKNOWN
