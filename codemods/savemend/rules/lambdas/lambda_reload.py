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

Older files load as they did. The fix is unsafe in three cases:

- A local value changes after the layer is made: the lambda saw its last value, and the new layer keeps its first.
- The model loads today, from `.h5` on Keras 2 or outside safe mode, in a program that doesn't import the new class.
- A SavedModel of Keras 2 calls an input or an output after a `Lambda` that has no name.

There is no fix for a layer that handles a mask or sits in a wrapper, or whose class or automatic name the program uses.
"""

import ast
from collections.abc import Iterator
from functools import partial

from savemend import inference
from savemend.editing.editor import Editor
from savemend.facts.saving import fate, files
from savemend.rules import AtLoad, Fault, declined
from savemend.rules.lambdas import _captures, _functions, _lambda_files, _layer_classes, _layer_names
from savemend.rules.lambdas._captures import LambdaLayer
from savemend.syntax import signatures
from savemend.syntax.module import Module
from savemend.syntax.tree import module_of

GROUP = "reload"
AT_LOAD = AtLoad.FILE_RAISES
_MESSAGE = "Keras can't make this `Lambda`'s function again from a file, so the saved model fails to load."
_BY_HAND = "Write a small layer class, with a `get_config`, and register it."


def check(module: Module) -> Iterator[Fault]:
    for layer in _functions.standalone(inference.calls_of(module, _captures.LAMBDA)):
        if not _functions.hidden_state(layer) and _functions.fails_to_load(layer):
            yield Fault(layer.call, _MESSAGE, _BY_HAND, partial(_fix, layer))
    for call in filter(
        _has_it_made_elsewhere, module.all(ast.Call) if module.path in module.index.reading("Lambda") else []
    ):
        yield Fault(call, _MESSAGE, _BY_HAND, declined("lambda-is-made-elsewhere", "other code makes the layer"))


def _has_it_made_elsewhere(call: ast.Call) -> bool:
    """As in `apply(x, layer=Lambda, function=lambda x: x[:, 0])`."""
    given = signatures.arguments(call)
    if not any(isinstance(node, ast.Lambda) for node in given) or fate.is_rebuilt_by_parent(call):
        return False
    is_handed_on = any(inference.imported_name(node) == _captures.LAMBDA for node in given)
    return is_handed_on and files.is_counted(call) and files.rebuilds_from_configs(module_of(call).index)


def _fix(layer: LambdaLayer, editor: Editor) -> str:
    summary = f"Replaces it by a registered layer, `{_layer_classes.replace_lambda(editor, layer)}`."
    harms = []
    if editor.safety == "unsafe":
        harms.append("It keeps each value as it is when the layer is made, and an array loads with a default dtype.")
    if loader := _lambda_files.loader_without_class(layer):
        harms.append(f"To load new files, {loader} must import that class.")
    harms += _layer_names.renamed_in_signature(layer)
    if harms:
        editor.safety = "unsafe"
    return " ".join([summary, *harms])
