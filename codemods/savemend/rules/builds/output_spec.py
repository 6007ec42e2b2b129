"""Keras 3 doesn't run this layer's `call` when a functional model is made, and the layer needs it to.

Keras 2 always traced `call`. Keras 3 asks `compute_output_shape` instead, where a layer has one, and believes it. And
`Embedding`, `Flatten`, `Permute` and `Reshape` allow their subclasses only one argument and one output.

Before:

    def compute_output_shape(self, input_shape):
        return [input_shape + (self.output_dim,), (self.input_dim, self.output_dim)]

After:

    def compute_output_shape(self, input_shape):
        return [input_shape + (self.output_dim,), (self.input_dim, self.output_dim)]

    def compute_output_spec(self, *args, **kwargs):
        # Has Keras 3 trace `call`, as Keras 2 does.
        return keras.Operation.compute_output_spec(self, *args, **kwargs)

The fix is safe, and Keras 2 never calls the new method. There is none for a layer that runs NumPy or plain Python on
its values, or that loops over an axis whose length may be unknown.
"""

import ast
from collections.abc import Iterator
from functools import partial

from savemend import inference
from savemend.editing.editor import Editor
from savemend.facts import applications, objects, symbols
from savemend.inference import classes, containers
from savemend.inference.values import Kind
from savemend.project import vintage
from savemend.rules import Fault
from savemend.rules.builds import _tracing
from savemend.syntax import signatures
from savemend.syntax.module import Module
from savemend.syntax.scopes import bindings_of, reads_of
from savemend.syntax.tree import Def, module_of, parent

GROUP = "keras3"
ONE_TENSOR = ("Embedding", "Flatten", "Permute", "Reshape")
_BY_HAND = "Give the class a `compute_output_spec`."


def check(module: Module) -> Iterator[Fault]:
    is_ported = vintage.is_being_ported(module.index, "output-spec")
    yield from (
        fault for cls, fault in _faults(module) if is_ported or _has_failed(cls) or _is_in_functional_model(cls)
    )


def _is_in_functional_model(cls: ast.ClassDef) -> bool:
    calls = applications.seen(cls)
    return any(applications.is_stacking(call) or any(map(symbols.is_symbolic, call.args)) for call in calls)


def _faults(module: Module) -> Iterator[tuple[ast.ClassDef, Fault]]:
    for cls in module.all(ast.ClassDef):
        if not classes.is_layer(cls) or classes.find_method(cls, "compute_output_spec"):
            continue
        if any(".python.keras" in base.spelling for base in classes.external_bases(cls)):
            continue  # `moved-import` comes first
        bases = {base.name.removeprefix("keras.layers.") for base in classes.external_bases(cls)} & {*ONE_TENSOR}
        shapes, forward = classes.own_method(cls, "compute_output_shape"), classes.own_method(cls, "call")
        if bases and shapes and any(map(_is_several_shapes, inference.return_expressions(shapes))):
            message = f"Keras 3's `{min(bases)}` takes these shapes for one, so a functional model can't be built."
            yield cls, Fault(shapes, message, _BY_HAND, partial(_fix, cls, shapes))
        elif bases and forward and not shapes and any(map(_is_several, inference.return_expressions(forward))):
            message = f"Keras 3's `{min(bases)}` reports one output in a functional model, and this returns several."
            yield cls, Fault(forward, message, _BY_HAND, partial(_fix, cls, forward))
        elif shapes and _echoes_several_inputs(shapes, classes.find_method(cls, "call")):
            message = "This gives a shape for each input, `call` returns one tensor, and Keras 3 believes this."
            yield cls, Fault(shapes, message, _BY_HAND, partial(_fix, cls, shapes))
        elif shapes and _has_failed(cls):
            message = "Keras 2 never asked this method, and Keras 3 fails on its answer."
            yield cls, Fault(shapes, message, _BY_HAND, partial(_fix, cls, shapes))
        elif bases and forward and _takes_more(forward):
            message = f"In a functional model, Keras 3's `{min(bases)}` refuses the other arguments of this `call`."
            yield cls, Fault(forward, message, _BY_HAND, partial(_fix, cls, shapes or forward))


def _has_failed(cls: ast.ClassDef) -> bool:
    failures = (each for each in module_of(cls).index.evidence.failures if "compute_output_spec" in each.within)
    return any(f"calling {cls.name}.call" in each.message and "call" not in each.within for each in failures)


def _is_several_shapes(result: ast.expr) -> bool:
    items = result.elts if isinstance(result, ast.List | ast.Tuple) else []
    return any(
        objects.word_called(item) in ("TensorShape", "compute_output_shape")
        or any(value is Kind.SHAPE or containers.is_container(value) for value in inference.values_of(item))
        for item in items
    )


def _is_several(result: ast.expr) -> bool:
    return isinstance(result, ast.List | ast.Tuple)


def _echoes_several_inputs(shapes: Def, forward: Def | None) -> bool:
    if forward is None:
        return False
    given, inputs = (signatures.positional(method)[1:2] for method in (shapes, forward))
    is_echo = [bindings_of(r) if isinstance(r, ast.Name) else [] for r in inference.return_expressions(shapes)] == [
        given
    ]
    if not (given and inputs and is_echo):
        return False
    statements = (parent(read) for read in reads_of(inputs[0]))
    is_unpacked = any(
        isinstance(s, ast.Assign) and _is_several(s.targets[0]) and parent(s) is forward for s in statements
    )
    results = inference.return_expressions(forward)
    if not is_unpacked or any(isinstance(result, ast.Name) and inputs[0] in bindings_of(result) for result in results):
        return False
    return not any(map(containers.is_container, inference.values_of_any(results)))


def _takes_more(forward: Def) -> bool:
    """Keras passes `mask` by itself, and `training` only if it is given."""
    names = {parameter.arg for parameter in signatures.named(forward)[2:]}
    return bool(names - {"training"})


def _fix(cls: ast.ClassDef, after: Def, editor: Editor) -> str:
    _tracing.trace_call(editor, cls, after, keeps_shapes=False)
    if _misleads_flatten(cls) and module_of(cls).index.oldest_keras_3 < (3, 11):
        editor.safety = "unsafe"
        return "Has Keras 3 trace `call`. It then needs Keras 3.11: an older `Flatten` reshapes to the declared shapes."
    return "Has Keras 3 trace `call`."


def _misleads_flatten(cls: ast.ClassDef) -> bool:
    forward = classes.find_method(cls, "call")
    is_flatten = any(base.name == "keras.layers.Flatten" for base in classes.external_bases(cls))
    runs_it = forward is None or bool(classes.super_calls(forward))
    return is_flatten and runs_it and classes.find_method(cls, "compute_output_shape") is not None
