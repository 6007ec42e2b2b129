"""A `Lambda` layer's function uses a layer, a model or a variable that the model doesn't hold.

Keras doesn't look inside the function. Keras 3 never trains those weights, and loses them from its files without a
word. Keras 2 does the same, or refuses to build the model.

Before:

    features = keras.layers.Lambda(lambda t: tower(t))(inputs)

After:

    features = tower(inputs)

Where the function does more, or the `Lambda` has a name, it becomes a small, registered layer that holds the weights.

The fix is safe. Weight files written before it lack those weights. There is none for a variable that is made from
local values, or that several layers share.
"""

import ast
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from savemend.analysis import captures, inference, kinds, outline
from savemend.analysis.captures import LambdaLayer
from savemend.analysis.index import Index
from savemend.analysis.module import Module
from savemend.analysis.reloading import lambdas
from savemend.editing import fragments
from savemend.editing.editor import Editor
from savemend.editing.reloading import layer_classes, layer_names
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
    inner = lambdas.sole_application(layer)
    is_bare = len(layer.call.args) + len(layer.call.keywords) == 1 and layer.function in (
        inner,
        getattr(layer.definition, "node", None),
    )
    if inner and is_bare and all(map(kinds.is_layer, kinds.known(inference.values_of(inner)))):
        layer_names.require_free_to_rename(layer)
        editor.replace(layer.call, fragments.operand(inner))
        return f"Applies `{ast.unparse(inner)}` directly. {_OLD_FILES}"
    return f"Replaces it by a registered layer, `{layer_classes.replace_lambda(editor, layer)}`. {_OLD_FILES}"
