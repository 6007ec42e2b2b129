"""Follows a value backwards, through operators and calls, to all that it is computed from."""

import ast
from collections.abc import Callable, Iterator

from savemend import inference
from savemend.inference import containers
from savemend.inference.values import NOTHING, Result, Value, Values, Written
from savemend.syntax import signatures

_MAX_VALUES = 5000

Step = Callable[[Value], Values]


def operands(value: Value) -> Values:
    """What the operator or the call that made `value` was given. For a method, that includes its object."""
    match value:
        case Written(node=ast.BinOp(left=left, right=right)):
            return inference.values_of_any([left, right], value.frame)
        case Written(node=ast.UnaryOp(operand=operand)):
            return inference.values_of(operand, value.frame)
        case Written(node=ast.Compare() as comparison):
            return inference.values_of_any([comparison.left, *comparison.comparators], value.frame)
        case Result(call=ast.Call(func=function) as call):
            called = [] if value.callee else [function.value if isinstance(function, ast.Attribute) else function]
            return inference.values_of_any([*called, *signatures.arguments(call)], value.frame)
    return NOTHING


def walk(values: Values, step: Step = operands) -> Iterator[Value]:
    """`values` and their origins, each once, with containers taken apart. `step` says which ways lead back."""
    pending = list(containers.contents(values))
    seen = set(pending)
    for value in pending:
        yield value
        new = containers.contents(step(value)) - seen if len(seen) < _MAX_VALUES else NOTHING
        seen |= new
        pending += new
