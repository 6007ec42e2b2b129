"""Layers that merge a masked tensor with one that has no mask."""

import ast
from collections.abc import Iterator

from savemend import inference
from savemend.catalog.keras_api import words
from savemend.inference import uses
from savemend.inference.uses import Role
from savemend.inference.values import Frame, Result, Value
from savemend.syntax import signatures
from savemend.syntax.module import Module
from savemend.syntax.tree import call_of, is_stored, literal

CLASSES = words("Add Average Maximum Minimum Multiply Subtract")
_PASS_MASKS_ON = words("Activation BatchNormalization Dense Dropout LayerNormalization ReLU SpatialDropout1D")
_MAX_STEPS = 100


def mentions(module: Module) -> Iterator[ast.expr]:
    """Each place that names a merging layer, or its function."""
    for name in sorted({*CLASSES, *map(str.lower, CLASSES)}):
        nodes: list[ast.Name | ast.Attribute] = [*module.names(name), *module.attributes(name)]
        yield from (call.func for call in inference.calls_of(module, f"keras.layers.{name}"))
        handed_on = (node for node in nodes if not is_stored(node) and not call_of(node))
        yield from (node for node in handed_on if inference.imported_name(node) == f"keras.layers.{name}")


def operands(mention: ast.expr) -> Iterator[list[ast.expr]]:
    """For each application that can be seen, what it merges."""
    call = call_of(mention)
    if call is None:
        return
    is_function = inference.callee(call).rpartition(".")[2].islower()
    ends = (call_of(use.node) for use in uses.follow(call, through_self=True) if use.role is Role.USED)
    for application in [call] if is_function else filter(None, ends):
        if application.args and isinstance(application.args[0], ast.List | ast.Tuple):
            yield application.args[0].elts


def is_out_of_sight(mention: ast.expr) -> bool:
    """Whether the class is handed to other code, or the layer is applied to a list that was made elsewhere."""
    call = call_of(mention)
    if call is None:
        return signatures.call_passing(mention) is not None
    application = call_of(call)
    return bool(application and application.args and isinstance(application.args[0], ast.Name))


def is_masked(node: ast.expr) -> bool:
    """Whether `node` can come from a layer that makes a mask, through layers that pass it on."""
    pending: list[tuple[ast.expr, Frame | None]] = [(node, None)]
    for tensor, frame in pending:
        results = (value for value in inference.values_of(tensor, frame) if isinstance(value, Result))
        for call, at in ((value.call, value.frame) for value in results if value.call and not value.callee):
            layers = inference.values_of(call.func, at)
            if any(map(_makes_mask, layers)):
                return True
            passes_on = call.args and any(_class_of(layer) in _PASS_MASKS_ON for layer in layers)
            if passes_on and len(pending) < _MAX_STEPS and (call.args[0], at) not in pending:
                pending.append((call.args[0], at))
    return False


def is_unmasked(node: ast.expr) -> bool:
    """Whether `node` certainly has no mask: it comes from a plain `Embedding`, a weight or an op."""
    return all(map(_has_no_mask, inference.values_of(node)))


def mask_switches(module: Module) -> list[ast.expr]:
    return [k.value for k in module.all(ast.keyword) if k.arg == "mask_zero" and _is_on(k.value)]


def _has_no_mask(value: Value) -> bool:
    if not (isinstance(value, Result) and value.call):
        return False
    if value.callee:
        return value.callee.startswith(("tensorflow.", "numpy.", "keras.backend.")) or value.callee == "keras.Input"
    layers = inference.values_of(value.call.func, value.frame)
    is_weight = getattr(value.call.func, "attr", None) == "add_weight"
    return is_weight or all(_class_of(layer) == "Embedding" and not _may_mask(layer) for layer in layers)


def _class_of(layer: Value) -> str:
    return layer.callee.removeprefix("keras.layers.") if isinstance(layer, Result) else ""


def _switch(layer: Value) -> ast.expr | None:
    call = getattr(layer, "call", None)
    return signatures.argument(call, None, "mask_zero") if call else None


def _may_mask(layer: Value) -> bool:
    switch = _switch(layer)
    return switch is not None and literal(switch) is not False


def _makes_mask(layer: Value) -> bool:
    return _class_of(layer) == "Masking" or (_class_of(layer) == "Embedding" and _is_on(_switch(layer)))


def _is_on(switch: ast.expr | None) -> bool:
    return literal(switch) is True
