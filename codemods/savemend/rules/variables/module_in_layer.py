"""A layer holds one of the project's `tf.Module` classes, and that has variables.

Keras's own files have only what Keras layers hold. On Keras 2 and Keras 3, `.keras` and `.weights.h5` lose the module's
variables without a word, and Keras 3 never trains them.

Before:

    class Offset(tf.Module):
        def __call__(self, x):
            return x + self.delta

After:

    class Offset(keras.layers.Layer):
        def call(self, x):
            return x + self.delta

`raw-variable` then turns its variables into weights. Their assignments are sorted, which is how a module lists them.

The fix is unsafe: a layer casts its float inputs to its own dtype, and on Keras 3 takes only tensors by position. There
is none for a module with other bases or with subclasses, or that uses what only `tf.Module` has.
"""

import ast
from collections.abc import Iterator
from functools import partial

from savemend.editing import fragments, members, old_files, spelling
from savemend.editing.editor import Editor
from savemend.inference import classes
from savemend.rules import AtLoad, Fault, declined
from savemend.rules.variables import _modules
from savemend.syntax.module import Module

GROUP = "reload"
AT_LOAD = AtLoad.WRONG
_MOVES = "It also reorders the weights, so Keras 2's `.h5` files load wrong, with no error."
_BY_HAND = "Make the class a Keras layer, and its variables weights."


def check(module: Module) -> Iterator[Fault]:
    for cls in filter(_modules.is_plain_module, module.all(ast.ClassDef)):
        if (holders := _modules.layers_holding(cls)) and _modules.has_variables(cls):
            message = (
                f"`{cls.name}` is a `tf.Module` inside the layer `{holders[0].name}`, "
                "so `.keras` and `.weights.h5` files silently lose its variables, on Keras 2 and Keras 3."
            )
            yield Fault(cls, message, _BY_HAND, partial(_fix, cls, holders[0]))
    for layer in filter(classes.is_layer, module.all(ast.ClassDef)):
        for store, cls in _modules.plain_holders(layer):
            message = f"`{cls.name}` is a plain object, so the layers in it are never trained or saved, on any Keras."
            no_fix = declined("holder-is-plain-object", "its users may count on its being no layer")
            yield Fault(store, message, "Make that class a Keras layer, with `call` for `__call__`.", no_fix)


def _fix(cls: ast.ClassDef, holder: ast.ClassDef, editor: Editor) -> str:
    _modules.require_fit_for_layer(cls)
    editor.safety = "unsafe"
    editor.replace(cls.bases[0], spelling.spell(editor, "keras.layers.Layer", cls, classes.external_bases(holder)))
    if forward := classes.own_method(cls, "__call__"):
        editor.rename(forward, "call")
    if (constructor := classes.own_method(cls, "__init__")) and not classes.super_calls(constructor):
        members.add_at_start(editor, constructor, "super().__init__()")
    for name in (given for call in (classes.super_calls(constructor) if constructor else ()) for given in call.args):
        editor.surround(name, "name=", "")
    summary = "Makes it a Keras layer, which casts float inputs to its dtype."
    notes = [old_files.adds_weights(editor, cls), *([] if _keep_order(editor, cls) else [_MOVES])]
    return " ".join([summary, *notes])


def _keep_order(editor: Editor, cls: ast.ClassDef) -> bool:
    """A module lists its weights by the names of its attributes, and a layer in the order of their assignment."""
    stores = _modules.weight_stores(cls)
    in_order = sorted(stores, key=lambda store: ast.unparse(store.targets[0]))
    if in_order == stores:
        return True
    if not _modules.are_interchangeable(stores):
        return False
    for old, new in zip(stores, in_order, strict=True):
        editor.replace(old, fragments.fragment(new), moves_comments=True)
    return True
