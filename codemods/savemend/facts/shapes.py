"""Shapes that Keras 2 gave as a `TensorShape`, and Keras 3 gives as a tuple, or at load as a list."""

import ast
from collections.abc import Iterator

from savemend import inference
from savemend.catalog.keras_api import TELL_A_LAYER, TELL_A_MODEL, WEIGHT_LISTS
from savemend.facts import objects, symbols
from savemend.inference import callers, classes, kinds
from savemend.inference.values import Kind, Result
from savemend.syntax import signatures
from savemend.syntax.scopes import bindings_of, scope_of
from savemend.syntax.tree import Def, is_stored, last_name, parent

TAKE_SHAPES = frozenset({"build", "compute_output_shape"})
_MAX_STEPS = 60


def is_from_keras(node: ast.expr) -> bool:
    """Whether `node` can be such a shape, a part of one, or a list of them."""
    pending: list[ast.AST] = [node]
    for each in pending:
        if _is_origin(each):
            return True
        if len(pending) < _MAX_STEPS:
            pending += [source for source in _sources(each) if source not in pending]
    return False


def is_keras_object(node: ast.expr) -> bool:
    """Whether `node` can be a symbolic tensor or a weight, which on Keras 3 are not TensorFlow's."""
    if isinstance(node, ast.Attribute) and classes.is_self(node.value):
        made = (value.call for value in inference.values_of(node) if isinstance(value, Result) and value.call)
        if any(last_name(call.func) == "add_weight" for call in made):
            return True
    if isinstance(node, ast.Name) and is_weight(node):
        return True
    return symbols.is_symbolic(node)


def is_weight(name: ast.Name) -> bool:
    """Whether this is the variable of a loop over a layer's weights."""
    loops = [parent(binding) for binding in bindings_of(name)]
    return bool(loops) and all(isinstance(e, ast.For | ast.comprehension) and is_weight_list(e.iter) for e in loops)


def is_weight_list(node: ast.expr) -> bool:
    if not (isinstance(node, ast.Attribute) and node.attr in WEIGHT_LISTS):
        return False
    owners = inference.values_of(node.value)
    if any(map(kinds.is_layer, owners)):
        return True
    is_unseen = not owners.isdisjoint({Kind.OPEN, Kind.UNKNOWN})
    # A `tf.Module` has `trainable_variables` too.
    telling = (TELL_A_LAYER | TELL_A_MODEL) - {"trainable_variables"}
    return is_unseen and (_is_picked_layer(node.value) or not telling.isdisjoint(objects.members_used(node.value)))


def _is_picked_layer(node: ast.expr) -> bool:
    """As `layer` is, in `for layer in model.layers`."""
    loops = map(parent, bindings_of(node)) if isinstance(node, ast.Name) else ()
    sources = [loop.iter for loop in loops if isinstance(loop, ast.For | ast.comprehension)]
    sources += [node.value] if isinstance(node, ast.Subscript) else []
    is_listed = any(isinstance(source, ast.Attribute) and source.attr == "layers" for source in sources)
    return is_listed or objects.word_called(node) == "get_layer"


def parameter_of(node: ast.AST) -> ast.arg | None:
    """The shape parameter of `build` or `compute_output_shape` that `node` reads, if it can be nothing else."""
    bindings = bindings_of(node) if isinstance(node, ast.Name) else []
    return bindings[0] if len(bindings) == 1 and isinstance(bindings[0], ast.arg) and _is_origin(bindings[0]) else None


def _is_origin(node: ast.AST) -> bool:
    match node:
        case ast.arg():
            method = scope_of(node)
            if not (isinstance(method, Def) and method.name in TAKE_SHAPES):
                return False
            cls = classes.class_defining(method)
            is_shape = signatures.positional(method)[1:2] == [node]
            return is_shape and cls is not None and (classes.is_layer(cls) or classes.is_mixed_into_layer(cls))
        case ast.Call(func=ast.Attribute(attr="compute_output_shape")):
            return True
        case ast.Attribute(attr="shape") | ast.Call(func=ast.Attribute(attr="get_shape")):
            owner = node.value if isinstance(node, ast.Attribute) else getattr(node.func, "value", node)
            return symbols.is_symbolic(owner)
    return False


def _sources(node: ast.AST) -> Iterator[ast.AST]:
    match node:
        case ast.Name() | ast.Attribute() | ast.Tuple() | ast.List() if is_stored(node):  # type: ignore[arg-type]
            above = parent(node)
            given = getattr(above, "value", None) or getattr(above, "iter", None)
            yield from [above] if isinstance(above, ast.Tuple | ast.List) else [given] if given else []
        case ast.Name():
            yield from bindings_of(node)
        case ast.Attribute() if classes.is_self(node.value) and (cls := classes.class_around(node)):
            yield from filter(is_stored, classes.references(cls, node.attr))
        case ast.Subscript() | ast.Starred():
            yield node.value
        case ast.IfExp():
            yield from (node.body, node.orelse)
        case ast.Tuple() | ast.List():
            yield from node.elts
        case ast.arg() if isinstance(function := scope_of(node), Def) and node is not classes.receiver_of(function):
            for call, bound in callers.nearby_calls(function).sites:
                yield from filter(None, [signatures.passed_for(node, function, call, bound)])
