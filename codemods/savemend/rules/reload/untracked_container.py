"""Layers are kept in a container that Keras can't follow.

| Container | What goes wrong | Fix |
|---|---|---|
| A set | Its layers load in another order, or not at all, without a word. | A list |
| A dict whose keys aren't strings | SavedModel and `export` fail. | `str` around each key |
| A list with replaced or removed items | Keras 2 can't export it, and Keras 3 never trains a new item. | A fresh copy |
| Nested containers, in a layer | Keras 2 leaves their layers out of `.keras` and `.weights.h5`. | A flat list too |

Before:

    self.heads = {days: keras.layers.Dense(1) for days in (7, 30)}
    ...
    return self.heads[days](x)

After:

    self.heads = {str(days): keras.layers.Dense(1) for days in (7, 30)}
    ...
    return self.heads[str(days)](x)

The fix for a dict is unsafe, because Keras 2 orders weights by key, and old `.h5` files load by position. The others
are safe. There is no fix where the code needs a real set, or walks over the keys.
"""

import ast
from collections.abc import Iterator
from functools import partial

from savemend.analysis import classes, outline
from savemend.analysis.module import Module
from savemend.analysis.reloading import holders
from savemend.analysis.reloading.holders import Flaw, Holder
from savemend.editing.editor import Editor
from savemend.editing.reloading import holders as rewriting
from savemend.findings import AtLoad
from savemend.rules import Fault

AT_LOAD = AtLoad.WRONG
_EFFECTS = {
    Flaw.SET: "is a set: Keras 3 silently loads its layers in another order, and Keras 2 misses those added later",
    Flaw.KEYS: "has keys that are not strings, so SavedModel and `export` fail on Keras 2 and Keras 3",
    Flaw.CHANGED: "is changed other than by appending: Keras 2 can't export it, and Keras 3 won't train a new item",
    Flaw.NESTED: "holds layers in nested containers, which Keras 2 silently leaves out of `.keras` and `.weights.h5`",
}
_BY_HAND = "Keep the layers in one flat list, or in a dict with string keys, and only ever add to it."

may_apply = outline.may_define_trackable


def check(module: Module) -> Iterator[Fault]:
    for cls in filter(classes.is_layer, module.all(ast.ClassDef)):
        for holder in holders.flawed(cls):
            message = f"`self.{holder.name}` {_EFFECTS[holder.flaw]}."
            yield Fault(holder.node, message, _BY_HAND, partial(_fix, holder, cls), holder.references)


def _fix(holder: Holder, cls: ast.ClassDef, editor: Editor) -> str:
    match holder.flaw:
        case Flaw.SET:
            rewriting.set_to_list(editor, holder, cls)
            return "Makes it a list."
        case Flaw.KEYS:
            rewriting.keys_to_text(editor, holder, cls)
            editor.safety = "unsafe"
            return "Makes its keys strings. On Keras 2 that can reorder the weights: check old `.h5` files."
        case Flaw.CHANGED:
            rewriting.renew(editor, holder)
            return "Assigns a fresh copy of the list once it is complete."
    name = rewriting.keep_flat(editor, holder, cls)
    return f"Also keeps them in `self.{name}`. On Keras 2, such files written before the fix no longer load."
