"""A `Lambda` layer's function uses a layer, a model or a variable that the model doesn't hold.

Keras doesn't look inside the function. Keras 3 never trains those weights, and loses them from its files without a
word. Keras 2 does the same, or refuses to build the model.

Before:

    features = keras.layers.Lambda(lambda t: tower(t))(inputs)

After:

    features = tower(inputs)

Where the function does more, or the `Lambda` has a name, it becomes a small, registered layer that holds the weights.

The fix is safe, except for a whole model, which may have been kept from training on purpose. Weight files written
before it lack those weights. There is none for a variable that is made from local values, or for weights that several
such layers would share.
"""

import ast
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from savemend.analysis import captures, inference, outline
from savemend.analysis.captures import LambdaLayer
from savemend.analysis.index import Index
from savemend.analysis.module import Module
from savemend.analysis.reloading import lambdas, objects
from savemend.analysis.reloading.objects import Sort
from savemend.editing.editor import Editor
from savemend.editing.reloading import layer_classes, unwrapping
from savemend.rules import Fault, quoted

_BY_HAND = "Write a layer class that keeps it on `self`."
_OLD_FILES = "Weight files written before the fix lack those weights, and no longer load."


def may_apply(index: Index, path: Path) -> bool:
    return outline.calls(index, path, "Lambda")


def check(module: Module) -> Iterator[Fault]:
    for layer in lambdas.standalone(inference.calls_of(module, captures.LAMBDA)):
        if hidden := lambdas.hidden_state(layer):
            message = (
                f"This `Lambda` uses {quoted(map(ast.unparse, hidden))}, whose weights the model doesn't hold: "
                "neither Keras 2 nor Keras 3 trains or saves them."
            )
            makers = (getattr(value, "call", None) for value in inference.values_of_any(hidden))
            yield Fault(layer.call, message, _BY_HAND, partial(_fix, layer), list(filter(None, makers)))


def _fix(layer: LambdaLayer, editor: Editor) -> str:
    values = inference.values_of_any(lambdas.hidden_state(layer))
    caveat = _OLD_FILES
    if any(objects.sort_of_value(value) is Sort.MODEL for value in values):
        editor.safety = "unsafe"
        caveat += " Unless it is frozen, `fit` will now train it."
    if inner := unwrapping.apply_directly(editor, layer):
        return f"Applies `{ast.unparse(inner)}` directly. {caveat}"
    return f"Replaces it by a registered layer, `{layer_classes.replace_lambda(editor, layer)}`. {caveat}"
