"""A layer reads the batch size from a static shape.

Keras 3 builds and exports a model with an unknown batch size, so `x.shape[0]` is None there and the op raises. Where
it is a number, the export serves only that batch size.

Before:

    tokens = tf.tile(self.token, [x.shape[0], 1, 1])

After:

    tokens = tf.tile(self.token, [tf.shape(x)[0], 1, 1])

The fix is safe, and runs on both generations. There is no finding where the number is also used as a Python number, as
in a loop or a test, and no fix where a 32-bit tensor can't stand for it, as in a division.
"""

import ast
from collections.abc import Iterator
from functools import partial

from savemend.editing import backends, fragments
from savemend.editing.editor import Editor
from savemend.errors import NoFix
from savemend.rules import Fault
from savemend.rules.calls import _batches
from savemend.rules.calls._batches import StaticBatch
from savemend.syntax.module import Module
from savemend.syntax.tree import statement_of, where

GROUP = "keras3"
_MESSAGE = "Keras 3 builds and exports with an unknown batch size, so this is None and the op that takes it raises."
_BY_HAND = "Read it with `tf.shape(x)[0]`."


def check(module: Module) -> Iterator[Fault]:
    for batch in _batches.static_batches(module):
        yield Fault(batch.node, _MESSAGE, _BY_HAND, partial(_fix, batch))


def _fix(batch: StaticBatch, editor: Editor) -> str:
    if batch.misfit:
        raise NoFix("batch-size-is-no-plain-size", f"a 32-bit tensor can't stand for it at {where(batch.misfit)}")
    shape = backends.spell(editor, "tensorflow.shape", "keras.ops.shape", batch.node)
    size = f"{shape}({fragments.fragment(batch.tensor)})[0]"
    if isinstance(batch.node, ast.Name):
        editor.replace(batch.node, "_")
        editor.insert_after(statement_of(batch.node), f"{batch.node.id} = {size}")
    else:
        editor.replace(batch.node, size)
    return "Reads it when the layer runs."
