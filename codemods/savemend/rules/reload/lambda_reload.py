"""A `Lambda` layer can't be loaded.

Keras stores a Python function as bytecode, or by a name. It refuses bytecode in safe mode, and Keras 3 runs it without
the function's globals even outside safe mode. A bound method loses its object. A layer class loads on both.

Before:

    x = keras.layers.Lambda(lambda t: tf.pow(t, exponent), name="sharpen")(x)

After:

    @keras.utils.register_keras_serializable(package="zoo.blocks")
    class Sharpen(keras.layers.Layer):
        def __init__(self, exponent, **kwargs):
            super().__init__(**kwargs)
            self.exponent = exponent

        def call(self, t):
            return tf.pow(t, self.exponent)

        def get_config(self):
            return {**super().get_config(), "exponent": self.exponent}

    x = Sharpen(exponent, name="sharpen")(x)

Local values become the config, and the module's globals stay. A name that the layer was given stays too. A `Lambda`
that a custom layer makes is never stored, and is no finding.

The fix is safe, unless a local value changes after the layer is made: the lambda saw its last value, and the new layer
keeps the one that it was given. There is no fix for a layer that handles a mask or sits in a wrapper, or whose
automatic name the program uses.
"""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

from savemend.analysis import captures, inference, outline
from savemend.analysis.captures import LambdaLayer
from savemend.analysis.index import Index
from savemend.analysis.module import Module
from savemend.analysis.reloading import lambdas
from savemend.editing.editor import Editor
from savemend.editing.reloading import layer_classes
from savemend.rules import Fault

_MESSAGE = "Keras can't make this `Lambda`'s function again from a file, so the saved model fails to load."
_BY_HAND = "Write a small layer class, with a `get_config`, and register it."


def may_apply(index: Index, path: Path) -> bool:
    return outline.calls(index, path, "Lambda")


def check(module: Module) -> Iterator[Fault]:
    for layer in lambdas.standalone(inference.calls_of(module, captures.LAMBDA)):
        if not lambdas.hidden_state(layer) and lambdas.fails_to_load(layer):
            yield Fault(layer.call, _MESSAGE, _BY_HAND, partial(_fix, layer))


def _fix(layer: LambdaLayer, editor: Editor) -> str:
    summary = f"Replaces it by a registered layer, `{layer_classes.replace_lambda(editor, layer)}`."
    if editor.safety == "safe":
        return summary
    return f"{summary} It keeps each value as it is when the layer is made, and an array loads with a default dtype."
