"""A `Lambda` layer's function uses a layer, a model or a variable that the model doesn't hold.

Keras doesn't look inside the function. Keras 3 never trains those weights, and loses them from its files without a
word. Keras 2 does the same, or refuses to build the model.

Before:

    features = keras.layers.Lambda(lambda t: tower(t))(inputs)

After:

    features = tower(inputs)

Where the function does more, or the `Lambda` has a name, it becomes a small, registered layer that holds the weights.

Keras 3 does hold a layer that is the function itself, or one of its `arguments`. A frozen model is reported by default
only if the project saves whole models.

Weight files written before the fix lack those weights, and may be refused. The fix is unsafe if the project holds such
a file or loads one that it doesn't write; if it uses TensorFlow checkpoints or `skip_mismatch`, which would load old
weights into other layers with no error; if Keras 3 was holding the weights; if a SavedModel's signature has a
`Lambda`'s automatic name; and for a whole model, which may have been kept from training on purpose. There is no fix for
a variable that is made from local values, or for weights that several such layers would share.
"""

import ast
from collections.abc import Iterator
from functools import partial

from savemend import inference
from savemend.editing import old_files
from savemend.editing.editor import Editor
from savemend.facts import objects
from savemend.facts.objects import Sort
from savemend.project.index import Index
from savemend.rules import AtLoad, Fault, quoted
from savemend.rules.lambdas import _captures, _functions, _lambda_files, _layer_classes, _layer_names, _unwrapping
from savemend.rules.lambdas._captures import LambdaLayer
from savemend.syntax.module import Module
from savemend.syntax.tree import module_of

GROUP = "tracking"
AT_LOAD = AtLoad.WRONG
_BY_HAND = "Write a layer class that keeps it on `self`."


def check(module: Module) -> Iterator[Fault]:
    for layer in _functions.standalone(inference.calls_of(module, _captures.LAMBDA)):
        hidden = _functions.hidden_state(layer)
        on_keras_3 = not all(_functions.is_held_by_keras_3(node, layer) for node in hidden)
        if hidden and (on_keras_3 or module.index.keras != 3) and _is_met(hidden, module.index):
            loses = "neither Keras 2 nor Keras 3 trains or saves" if on_keras_3 else "Keras 2 neither trains nor saves"
            message = (
                f"This `Lambda` uses {quoted(map(ast.unparse, hidden))}, whose weights the model doesn't hold: "
                f"{loses} them."
            )
            makers = (getattr(value, "call", None) for value in inference.values_of_any(hidden))
            yield Fault(layer.call, message, _BY_HAND, partial(_fix, layer), list(filter(None, makers)))


def _is_met(hidden: list[ast.expr], index: Index) -> bool:
    is_on_purpose = all(map(_functions.is_frozen_model, hidden))
    return index.is_asked("lambda-state") or not is_on_purpose or _lambda_files.saves_models(index)


def _fix(layer: LambdaLayer, editor: Editor) -> str:
    if inner := _unwrapping.apply_directly(editor, layer):
        summary = f"Applies `{ast.unparse(inner)}` directly."
    else:
        summary = f"Replaces it by a registered layer, `{_layer_classes.replace_lambda(editor, layer)}`."
    harms = list(_harms(layer))
    if harms:
        editor.safety = "unsafe"
    return " ".join([summary, old_files.adds_weights(editor, layer.call), *harms])


def _harms(layer: LambdaLayer) -> Iterator[str]:
    hidden, index = _functions.hidden_state(layer), module_of(layer.call).index
    if any(objects.sort_of_value(value) is Sort.MODEL for value in inference.values_of_any(hidden)):
        yield "Unless the inner model is frozen, `fit` will now train it."
    if index.keras != 2 and any(_functions.is_held_by_keras_3(node, layer) for node in hidden):
        yield "Keras 3 was saving those weights, and will look for them elsewhere in its files."
    if place := _lambda_files.lenient_weight_file(index):
        yield f"An older file of the kind at {place} may load into other layers, with no error."
    yield from _layer_names.renamed_in_signature(layer)
