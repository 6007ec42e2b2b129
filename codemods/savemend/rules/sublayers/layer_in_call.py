"""A layer with weights is made in `call`.

Each call makes a new layer with fresh weights, which nothing trains or saves. On Keras 2 and Keras 3 the outputs change
from call to call without a word, or tracing fails because it "tried to create variables on non-first call".

Before:

    def call(self, x):
        return keras.layers.Dense(self.units)(x)

After:

    def __init__(self, units, **kwargs):
        ...
        self.dense = keras.layers.Dense(self.units)

    def call(self, x):
        return self.dense(x)

A layer whose arguments need the input's shape goes to `build`.

Files written before the fix lack the layer, so it is unsafe in a project that holds trained files or loads someone
else's. There is no fix in a loop, or where the arguments are known only during the call.
"""

import ast
from collections.abc import Iterator
from functools import partial

from savemend.editing import old_files
from savemend.editing.editor import Editor
from savemend.inference import classes
from savemend.rules import AtLoad, Fault
from savemend.rules.sublayers import _forward_pass, _relocation
from savemend.syntax.module import Module

GROUP = "tracking"
AT_LOAD = AtLoad.WRONG
_MESSAGE = "This layer is made anew on each call, so neither Keras 2 nor Keras 3 trains or saves its weights."
_BY_HAND = "Make it once, in `__init__` or `build`, and keep it on `self`."


def check(module: Module) -> Iterator[Fault]:
    for cls in filter(classes.is_layer, module.all(ast.ClassDef)):
        for maker in _forward_pass.throwaway_layers(cls):
            yield Fault(maker, _MESSAGE, _BY_HAND, partial(_fix, maker, cls))


def _fix(maker: ast.Call, cls: ast.ClassDef, editor: Editor) -> str:
    name = _relocation.move_out_of_call(editor, maker, cls)
    return f"Makes it once, as `self.{name}`. {old_files.adds_weights(editor, maker)}"
