"""Where a model needs its input to be of integers, without casting it first."""

import ast
from collections.abc import Iterator

from savemend import inference
from savemend.catalog import ops
from savemend.inference import classes, uses
from savemend.inference.uses import Role, Use
from savemend.syntax import signatures
from savemend.syntax.tree import call_of, parent, per_project

_KEEP_DTYPE = ops.KEEP_DTYPE | ops.JOIN_OR_SPLIT
_MAX_STEPS = 200


@per_project
def first_use(cls: ast.ClassDef) -> ast.expr | None:
    """The first place where the input, or a part of it, serves as indices."""
    inputs = _inputs(cls)
    if inputs is None:
        return None
    pending = list(dict.fromkeys([*uses.follow_binding(inputs), *uses.follow_binding(inputs, nesting=(None,))]))
    for use in pending:
        if use.role is Role.USED and not use.nesting and _is_indices(use.node):
            return use.node
        if use.role is Role.USED and len(pending) < _MAX_STEPS:
            pending += [later for later in _of_same_dtype(use) if later not in pending]
    return None


def is_whole_input(cls: ast.ClassDef) -> bool:
    """Whether the model takes a single tensor."""
    forward, inputs = classes.own_method(cls, "call"), _inputs(cls)
    if not (forward and inputs) or any(
        p not in signatures.defaults(forward) for p in signatures.positional(forward)[2:]
    ):
        return False
    places = (parent(use.node) for use in uses.follow_binding(inputs) if use.role is Role.READ)
    return not any(map(_takes_apart, places))


def _takes_apart(place: ast.AST | None) -> bool:
    match place:
        case ast.Subscript(slice=key):
            return not isinstance(key, ast.Tuple)
        case ast.Assign(targets=[ast.Tuple() | ast.List()]) | ast.For() | ast.comprehension() | ast.Starred():
            return True
    return isinstance(place, ast.Attribute) and bool(call_of(place))


def _inputs(cls: ast.ClassDef) -> ast.arg | None:
    forward = classes.own_method(cls, "call")
    return next(iter(signatures.positional(forward)[1:]), None) if forward else None


def _is_indices(node: ast.expr) -> bool:
    call = signatures.call_passing(node)
    place = ops.TAKE_INDICES.get(inference.callee(call)) if call else None
    return bool(call and place and signatures.argument(call, *place) is node)


def _of_same_dtype(use: Use) -> Iterator[Use]:
    above, call = parent(use.node), signatures.call_passing(use.node)
    is_slice = isinstance(above, ast.Subscript) and above.value is use.node
    is_offset = isinstance(above, ast.BinOp) and isinstance(above.op, ast.Add | ast.Sub | ast.Mod | ast.FloorDiv)
    if isinstance(above, ast.expr) and (is_slice or is_offset):
        yield from uses.follow(above)
    elif call and call.args[:1] == [use.node] and (op := inference.callee(call).rpartition(".")[2]) in _KEEP_DTYPE:
        yield from uses.follow(call, nesting=(None,) if op in ("split", "unstack") else ())
