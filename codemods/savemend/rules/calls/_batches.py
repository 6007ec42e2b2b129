"""Where a layer reads its input's batch size as a Python number, and builds a tensor with it."""

import ast
from collections.abc import Iterator
from typing import NamedTuple

from savemend import inference
from savemend.catalog import frameworks, ops
from savemend.facts import objects
from savemend.inference import callers, classes, kinds
from savemend.syntax import signatures
from savemend.syntax.module import Module
from savemend.syntax.scopes import bindings_of, reads_of, scope_of
from savemend.syntax.tree import Def, inside, is_stored, last_name, literal, parent

_MAX_STEPS = 40


class StaticBatch(NamedTuple):
    node: ast.expr  # `x.shape[0]`, or the first name in `batch, length = x.shape`
    tensor: ast.expr
    misfit: ast.expr | None  # a use that takes a Python number, but no 32-bit tensor


def static_batches(module: Module) -> Iterator[StaticBatch]:
    for item in (item for item in module.all(ast.Subscript) if isinstance(item.slice, ast.Constant)):
        if literal(item.slice) == 0 and (tensor := _shape_owner(item.value)):
            yield from _if_fault(item, [item], tensor)
    for statement in module.all(ast.Assign):
        first = getattr(statement.targets[0], "elts", [None])[0]
        if isinstance(first, ast.Name) and isinstance(tensor := _shape_owner(statement.value), ast.Name):
            yield from _if_fault(first, list(reads_of(first)), tensor)


def _if_fault(node: ast.expr, reads: list[ast.expr], tensor: ast.expr) -> Iterator[StaticBatch]:
    if (route := _route_to_ops(reads)) and _is_batched(tensor):
        yield StaticBatch(node, tensor, next(filter(_is_misfit, route), None))


def _is_misfit(node: ast.expr) -> bool:
    above, call = parent(node), signatures.call_passing(node)
    if call:
        is_shape = (
            isinstance(node, ast.List | ast.Tuple) or node in call.args[:1] or getattr(above, "arg", "") == "shape"
        )
        if is_shape or objects.word_called(call) not in ops.DRAW:
            return False
        # The bounds of random numbers must be of their type.
        return not any(last_name(each) == "int32" or literal(each) == "int32" for each in signatures.arguments(call))
    if not isinstance(above, ast.BinOp):
        return False
    other = above.right if above.left is node else above.left
    is_fraction = isinstance(above.op, ast.Div) or type(literal(other)) is float
    is_sliced = isinstance(other, ast.Subscript) and isinstance(other.slice, ast.Slice)
    shape = other.value if isinstance(other, ast.Subscript) and is_sliced else other
    # A `TensorShape` takes no tensor in.
    return is_fraction or (isinstance(shape, ast.Attribute) and shape.attr == "shape")


def _shape_owner(node: ast.expr) -> ast.expr | None:
    match node:
        case ast.Call(func=ast.Attribute(attr="as_list", value=shape)):
            return _shape_owner(shape)
        case ast.Attribute(attr="shape", value=owner) | ast.Call(func=ast.Attribute(attr="get_shape", value=owner)):
            return owner
        case ast.Call(args=[owner]) if inference.callee(node) == frameworks.STATIC_SHAPE:
            return owner
    return None


def _is_batched(tensor: ast.expr) -> bool:
    """Whether it comes from the layer's input by steps that keep the batch axis first."""
    pending: list[ast.AST] = [tensor]
    for node in pending:
        method = scope_of(node) if isinstance(node, ast.arg) else None
        if isinstance(method, Def) and method.name == "call" and signatures.positional(method)[1:2] == [node]:
            cls = classes.class_defining(method)
            return cls is not None and classes.is_layer(cls)
        if isinstance(method, Def) and isinstance(node, ast.arg) and method.name != "call":
            sites = callers.nearby_calls(method).sites
            passed = (signatures.passed_for(node, method, call, bound) for call, bound in sites)
            pending += [given for given in passed if given and given not in pending]
        pending += [source for source in _sources(node) if source not in pending and len(pending) < _MAX_STEPS]
    return False


def _sources(node: ast.AST) -> list[ast.AST]:
    match node:
        case ast.Name() | ast.Tuple() if isinstance(node.ctx, ast.Store):
            above = parent(node)
            return [above] if isinstance(above, ast.Tuple) else list(filter(None, [getattr(above, "value", None)]))
        case ast.Name():
            return list(bindings_of(node))
        case ast.BinOp():
            return [node.left, node.right]
        case ast.Subscript(slice=ast.Constant()):
            return [node.value]
        case ast.Call(args=[first, ast.List(elts=[ast.Name(), *_]) | ast.Tuple(elts=[ast.Name(), *_])]) if (
            objects.word_called(node) == "reshape"
        ):
            return [first]
        case ast.Call(args=[first, *_]) if inference.callee(node).rpartition(".")[2] in ops.ELEMENTWISE:
            return [first]
        case ast.Call(args=[first, *_]) if any(map(kinds.is_layer, inference.values_of(node.func))):
            return [first]
    return []


def _route_to_ops(pending: list[ast.expr]) -> list[ast.expr]:
    """All that holds a number, if it goes into the shapes of TensorFlow ops and nowhere that needs a Python number."""
    is_used = False
    for node in pending:
        above, call = parent(node), signatures.call_passing(node)
        if call:
            name = inference.callee(call)
            if (
                not name.startswith(("tensorflow.", "keras.backend."))
                or objects.word_called(call) not in ops.TAKE_SHAPES
            ):
                return []
            is_used = True
        elif isinstance(above, ast.BinOp | ast.List | ast.Tuple) and not _repeats_a_list(above):
            pending.append(above)
        elif isinstance(above, ast.Assign) and (target := _target_of(node, above)):
            pending += [read for read in reads_of(target) if read not in pending]
        else:
            return []
    return pending if is_used else []


def _target_of(value: ast.expr, statement: ast.Assign) -> ast.Name | None:
    target = statement.targets[0]
    if isinstance(target, ast.Tuple) and isinstance(value, ast.Tuple):
        is_first = any(literal(item.slice) == 0 for item in inside(value.elts[0], ast.Subscript))
        target = target.elts[0] if is_first else target
    return target if isinstance(target, ast.Name) and is_stored(target) and len(statement.targets) == 1 else None


def _repeats_a_list(node: ast.expr) -> bool:
    sides = (node.left, node.right) if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Mult) else ()
    return any(isinstance(side, ast.List | ast.Tuple) for side in sides)
