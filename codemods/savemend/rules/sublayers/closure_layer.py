"""Only a lambda or a nested function holds a layer, so Keras can't see it.

Keras finds a layer's sublayers among its attributes. It doesn't look inside functions. On Keras 2 and Keras 3, a
layer that only a closure refers to is never trained, is left out of weight files without a word, and fails
`tf.saved_model.save` as an "untracked resource".

Before:

    def build(self, input_shape):
        gate = keras.layers.Dense(input_shape[-1], activation="sigmoid")
        self.apply_gate = lambda x: x * gate(x)

After:

    def build(self, input_shape):
        gate = keras.layers.Dense(input_shape[-1], activation="sigmoid")
        self.gate = gate
        self.apply_gate = lambda x: x * gate(x)

Layers made in a loop, or by a helper that runs several times, are collected in a list on `self`.

Files written before the fix lack the layer's weights, so it is unsafe in a project that holds trained files or loads
someone else's, and for a frozen layer, whose files may have been whole. A layer that only the loss or outside code uses
may be hidden on purpose: a frozen one is no finding, and the fix for any other is unsafe. There is no fix when the
layer is made where there is no `self`, or inside a comprehension without a name.
"""

import ast
from collections.abc import Iterator
from functools import partial

from savemend.editing import old_files
from savemend.editing.editor import Editor
from savemend.inference import classes
from savemend.rules import AtLoad, Fault, declined
from savemend.rules.sublayers import _closure_changes, _closures
from savemend.rules.sublayers._closures import Hidden
from savemend.syntax.module import Module
from savemend.syntax.tree import Def

GROUP = "tracking"
AT_LOAD = AtLoad.WRONG
_EFFECT = (
    "so neither Keras 2 nor Keras 3 tracks it: it is never trained, weight files lose it silently, "
    "and `tf.saved_model.save` fails."
)
_UNUSED = "The forward pass doesn't use it: if it is a teacher, or the like, it will now be trained."
_BY_HAND = "Assign the layer to an attribute of `self` too, or to a list that is one."


def check(module: Module) -> Iterator[Fault]:
    for cls in filter(classes.is_trackable, module.all(ast.ClassDef)):
        for method in filter(_closures.may_hide_layers, classes.methods(cls)):
            for hidden in _closures.hidden_layers(method):
                if _closures.is_frozen(hidden) and not _closures.is_part_of_model(hidden, cls):
                    continue
                message = f"Only a closure holds this layer, {_EFFECT}"
                yield Fault(hidden.source, message, _BY_HAND, partial(_fix, hidden, method, cls), hidden.holders)
            for call, layers in _closures.hidden_by_factory(method):
                message = f"This call makes a layer that only the closure it returns holds, {_EFFECT}"
                no_fix = declined("closure-from-factory", "the function that makes it has no `self`")
                yield Fault(call, message, "Return the layer too, and store it on `self`.", no_fix, layers)


def _fix(hidden: Hidden, method: Def, cls: ast.ClassDef, editor: Editor) -> str:
    attribute = _closure_changes.store_on_self(editor, hidden, method, cls)
    summary = f"Also keeps it in `self.{attribute}`. {old_files.adds_weights(editor, cls)}"
    if not _closures.is_part_of_model(hidden, cls):
        return f"{summary} {old_files.unsafe(editor, _UNUSED)}"
    return f"{summary} {old_files.unsafe(editor, old_files.FROZEN)}" if _closures.is_frozen(hidden) else summary
