"""TensorFlow ops that are given the symbolic tensors of a functional model."""

import ast
from collections.abc import Iterator

from savemend import inference
from savemend.catalog import ops
from savemend.facts import masks, objects, tensors
from savemend.inference import classes, containers, kinds
from savemend.inference.values import Closure, Kind
from savemend.syntax import signatures
from savemend.syntax.module import Module
from savemend.syntax.scopes import bindings_of, function_of, reads_of
from savemend.syntax.tree import ancestors, call_of, inside, per_project, place


def op_name(node: ast.AST) -> str:
    """The canonical name of the op that `node` calls, or ""."""
    name = inference.callee(node)
    return name if ops.needs_values(name) else ""


def outermost_ops(module: Module) -> Iterator[ast.Call]:
    """The ops on symbolic tensors that are no argument of another."""
    for call in sorted(module.all(ast.Call), key=place):
        if is_symbolic_op(call) and not _is_inside_op(call):
            yield call


def functions_passed_in(module: Module) -> Iterator[ast.Call]:
    """Each `activation(x)`, where a parameter can hold an op."""
    for call in (call for call in module.all(ast.Call) if isinstance(call.func, ast.Name) and call.args):
        assert isinstance(call.func, ast.Name)
        if any(isinstance(b, ast.arg) for b in bindings_of(call.func)):
            is_op = any(map(ops.needs_values, inference.external_names(call.func)))
            yield from [call] if is_op and is_symbolic(call.args[0]) else []


def direct_calls(module: Module) -> Iterator[ast.Call]:
    """Each `model.call(x)` that sends a symbolic tensor through ops."""
    for call in filter(None, map(call_of, module.attributes("call"))):
        forwards = [v.node for v in inference.values_of(call.func) if isinstance(v, Closure) and v.receiver]
        has_ops = any(op_name(inner) for forward in forwards for inner in inside(forward, ast.Call))
        is_inherited = inference.callee(getattr(call.func, "value", call)) == "builtins.super"
        if has_ops and call.args and not is_inherited and is_symbolic(call.args[0]):
            yield call


@per_project
def is_symbolic_op(node: ast.AST) -> bool:
    return isinstance(node, ast.Call) and bool(op_name(node)) and any(map(is_symbolic, signatures.arguments(node)))


def is_symbolic(node: ast.expr) -> bool:
    if isinstance(node, ast.Constant) or _runs_in_a_layer(node):
        return False
    if isinstance(node, ast.Starred):
        return is_symbolic(node.value)
    if masks.is_in_compute_mask(node):
        return masks.is_symbolic_in_compute_mask(node)
    return tensors.is_symbolic(node) or (isinstance(node, ast.Name) and _is_wired(node))


def _is_inside_op(call: ast.Call) -> bool:
    for above in ancestors(call):
        if is_symbolic_op(above):
            return True
        if not is_part(above):
            return False
    return False


def is_part(node: ast.AST) -> bool:
    """Whether this syntax can move into a layer, around the ops that it holds."""
    return isinstance(node, ast.BinOp | ast.UnaryOp | ast.Subscript | ast.Slice | ast.List | ast.Tuple | ast.keyword)


def _runs_in_a_layer(node: ast.expr) -> bool:
    """What a `Lambda`'s function takes from outside is `lambda-capture`'s to judge."""
    function = function_of(node)
    return isinstance(function, ast.Lambda) and objects.word_called(signatures.call_passing(function)) == "Lambda"


def _is_wired(name: ast.Name) -> bool:
    """Whether a library function also gives this parameter, whose callers are out of sight, to a new layer."""
    cls = classes.class_around(name)
    if (cls and classes.is_trackable(cls)) or Kind.OPEN not in containers.contents(inference.values_of(name)):
        return False
    calls = (signatures.call_passing(read) for binding in bindings_of(name) for read in reads_of(binding))
    makers = (call.func for call in calls if call and isinstance(call.func, ast.Call))
    return any(kinds.is_layer(value) for maker in makers for value in inference.values_of(maker))
