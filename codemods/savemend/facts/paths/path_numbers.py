"""Whether a value that goes into a path is a number, which can hold neither a folder nor a suffix."""

import ast

from savemend import inference
from savemend.facts.paths import path_options
from savemend.inference import callers, classes
from savemend.syntax import signatures
from savemend.syntax.scopes import bindings_of, reads_of, scope_of
from savemend.syntax.tree import Def, inside, last_name, literal, parent

_COUNTERS = ("builtins.range", "itertools.count", "numpy.arange", "tensorflow.range", "tqdm.trange", "tqdm.auto.trange")
_NOT_FOR_TEXT = ast.Sub | ast.FloorDiv | ast.Pow


def is_number(node: ast.expr, levels: int = 3) -> bool:
    """By where it comes from, or by the arithmetic that is done with it."""
    match node:
        case _ if not levels:
            return False
        case ast.Constant(value=value):
            return type(value) in (int, float)
        case ast.BinOp(left=left, op=operator, right=right):
            sides = [left, right] if isinstance(operator, ast.Add) else [left]
            return isinstance(operator, _NOT_FOR_TEXT) or any(is_number(side, levels) for side in sides)
        case ast.Name():
            return any(
                _holds_number(b, levels - 1) or any(map(_is_computed_with, reads_of(b))) for b in bindings_of(node)
            )
        case ast.Attribute() if classes.is_self(node.value) and (cls := classes.class_around(node)):
            return any(_holds_number(r, levels - 1) or _is_computed_with(r) for r in classes.references(cls, node.attr))
        case ast.Attribute() | ast.Subscript():
            return any(option.is_number for option in path_options.read_by(node))
    return False


def _holds_number(target: ast.AST, levels: int) -> bool:
    match parent(target):
        case ast.Assign(targets=targets, value=value) if target in targets:
            return is_number(value, levels)
        case ast.For(target=variable, iter=source) | ast.comprehension(target=variable, iter=source):
            return variable is target and _counts(source)
        case ast.Tuple(elts=[first, *_]) as row if first is target:
            return _counts(getattr(parent(row), "iter", row), "builtins.enumerate")
    function = scope_of(target)
    if not (isinstance(target, ast.arg) and isinstance(function, Def)):
        return False
    if (target.annotation and _is_numeric_type(target.annotation)) or _is_count_from_keras(target, function):
        return True
    passed = (signatures.passed_for(target, function, s.call, s.bound) for s in callers.nearby_calls(function).sites)
    return any(is_number(argument, levels) for argument in passed if argument)


def _counts(source: ast.expr, *counters: str) -> bool:
    """Also behind a progress bar."""
    calls = (
        [source, *source.args[:1]] if isinstance(source, ast.Call) and last_name(source.func) == "tqdm" else [source]
    )
    return any(inference.callee(call) in (counters or _COUNTERS) for call in calls)


def _is_count_from_keras(parameter: ast.arg, hook: Def) -> bool:
    """The epoch or the batch that a callback is given."""
    is_hook = hook.name.startswith("on_") and hook.name.endswith(
        ("epoch_begin", "epoch_end", "batch_begin", "batch_end")
    )
    return is_hook and signatures.positional(hook)[1:2] == [parameter]


def _is_numeric_type(node: ast.expr) -> bool:
    return any(inference.imported_name(name) in path_options.NUMBER_TYPES for name in inside(node, ast.Name))


def _is_computed_with(node: ast.expr) -> bool:
    match parent(node):
        case ast.BinOp(left=left, op=ast.Mod()) as remainder if left is node:
            return isinstance(parent(remainder), ast.Compare) and _is_computed_with(remainder)
        case ast.BinOp(left=left, op=operator, right=right) | ast.AugAssign(target=left, op=operator, value=right):
            is_sum = isinstance(operator, ast.Add) and _has_number(left, right)
            return is_sum or isinstance(operator, _NOT_FOR_TEXT)
        case ast.Compare(left=left, comparators=[right]):
            return _has_number(left, right)
    return False


def _has_number(*operands: ast.expr) -> bool:
    return any(type(literal(operand)) in (int, float) for operand in operands)
