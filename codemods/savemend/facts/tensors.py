"""Which values are Keras tensors: those from which some path leads back to an `Input`."""

import ast

from savemend import inference
from savemend.catalog import frameworks
from savemend.inference import classes, kinds, origins
from savemend.inference.values import NOTHING, Frame, Instance, Kind, Result, Value, Values, Written
from savemend.syntax import signatures
from savemend.syntax.scopes import scopes_around
from savemend.syntax.tree import Def


def is_symbolic(node: ast.expr, frame: Frame | None = None) -> bool:
    """Whether `node` can be a Keras tensor, or a container of them."""
    return any_symbolic(inference.values_of(node, frame))


def any_symbolic(values: Values) -> bool:
    behind_layers = NOTHING
    for value in origins.walk(values, _sources):
        if value is Kind.SYMBOLIC or (isinstance(value, Result) and value.callee == frameworks.INPUT):
            return True
        behind_layers |= {value} if _is_fresh_layer_applied(value) else NOTHING
    # A layer made on the spot, on a parameter that nothing in the project passes, is how libraries write models.
    return Kind.OPEN in origins.walk(behind_layers, _sources)


def is_computed_from(nodes: list[ast.expr], tensor: Values) -> bool:
    """Whether some path leads from `nodes` back to `tensor`, which must be one value that the code shows."""
    reached = set(origins.walk(inference.values_of_any(nodes), _sources))
    return len(tensor) == 1 and all(value in reached and not isinstance(value, Kind) for value in tensor)


def _sources(value: Value) -> Values:
    """The values from which `value` is computed, if it is the result of an op or of a layer."""
    match value:
        case Written(
            node=ast.BinOp()
            | ast.UnaryOp(op=ast.USub() | ast.Invert())
            | ast.Compare(ops=[ast.Lt() | ast.LtE() | ast.Gt() | ast.GtE()])
        ):
            return origins.operands(value)
        case Result(call=ast.Call(args=[images, *_])) if value.callee.endswith(".preprocess_input"):
            return inference.values_of(images, value.frame)
        case Result(call=ast.Call() as call) if frameworks.is_op(value.callee) or _is_object_applied(value, call):
            return inference.values_of_any(signatures.arguments(call), value.frame)
    return NOTHING


def _is_object_applied(value: Result, call: ast.Call) -> bool:
    return not value.callee and any(
        isinstance(v, Instance | Result) for v in inference.values_of(call.func, value.frame)
    )


def _is_fresh_layer_applied(value: Value) -> bool:
    call = value.call if isinstance(value, Result) and not value.callee else None
    if not (isinstance(value, Result) and call and isinstance(call.func, ast.Call)):
        return False
    owners = (classes.class_defining(scope) for scope in scopes_around(call) if isinstance(scope, Def))
    in_forward_pass = any(cls and classes.is_trackable(cls) for cls in owners)
    return not in_forward_pass and any(map(kinds.is_layer, inference.values_of(call.func, value.frame)))
