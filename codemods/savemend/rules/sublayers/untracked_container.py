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

    self.heads = {str(days).zfill(2): keras.layers.Dense(1) for days in (7, 30)}
    ...
    return self.heads[str(days).zfill(2)](x)

Keras 2's files place weights by order, so numbers are padded to sort as before, and a copied list keeps its place among
the attributes. A fix that can't keep the order is unsafe. So are those for a set, whose old files have no known order,
and for a dict, whose keys other code may use. A fix that adds weights is unsafe in a project that holds trained files
or loads someone else's. There is no fix where the code needs a real set, or walks over the keys.
"""

import ast
from collections.abc import Iterator
from functools import partial

from savemend.editing import old_files
from savemend.editing.editor import Editor
from savemend.facts import objects
from savemend.facts.saving.old_files import may_have_keras_2_files
from savemend.inference import classes
from savemend.rules import AtLoad, Fault
from savemend.rules.sublayers import _container_changes as rewriting
from savemend.rules.sublayers import _holders
from savemend.rules.sublayers._holders import Flaw, Holder
from savemend.syntax.module import Module
from savemend.syntax.tree import module_of

GROUP = "reload"
AT_LOAD = AtLoad.WRONG
_EFFECTS = {
    Flaw.SET: "is a set: Keras 3 silently loads its layers in another order, and Keras 2 misses those added later",
    Flaw.KEYS: "has keys that are not strings, so SavedModel and `export` fail on Keras 2 and Keras 3",
    Flaw.CHANGED: "is changed other than by appending: Keras 2 can't export it, and Keras 3 won't train a new item",
    Flaw.NESTED: "holds layers in nested containers, which Keras 2 silently leaves out of `.keras` and `.weights.h5`",
}
_WAS_UNORDERED = "Files written before the fix have its layers in an unknown order, and still load wrong with no error."
_KEYS_CHANGE = "The weights keep their order, but code that savemend can't see must use the new keys."
_MOVES = "That may reorder the weights, so that Keras 2's `.h5` and `.keras` files load wrong, with no error."
_BY_HAND = "Keep the layers in one flat list, or in a dict with string keys, and only ever add to it."


def check(module: Module) -> Iterator[Fault]:
    for cls in filter(classes.is_layer, module.all(ast.ClassDef)):
        for holder in _holders.flawed(cls):
            message = f"`self.{holder.name}` {_EFFECTS[holder.flaw]}."
            at_load = AtLoad.FILE_WRONG if holder.flaw is Flaw.SET else None
            yield Fault(holder.node, message, _BY_HAND, partial(_fix, holder, cls), holder.references, at_load)


def _fix(holder: Holder, cls: ast.ClassDef, editor: Editor) -> str:
    match holder.flaw:
        case Flaw.SET:
            rewriting.set_to_list(editor, holder, cls)
            return f"Makes it a list. {old_files.unsafe(editor, _WAS_UNORDERED)}"
        case Flaw.KEYS:
            keeps_order = rewriting.keys_to_text(editor, holder, cls)
            return f"Makes its keys strings. {old_files.unsafe(editor, _KEYS_CHANGE if keeps_order else _MOVES)}"
        case Flaw.CHANGED:
            return " ".join(["Assigns a fresh copy of the list once it is complete.", *_renew(holder, cls, editor)])
    name = rewriting.keep_flat(editor, holder, cls)
    return f"Also keeps them in `self.{name}`. {old_files.adds_weights(editor, cls, only_on=2)}"


def _renew(holder: Holder, cls: ast.ClassDef, editor: Editor) -> Iterator[str]:
    index = module_of(cls).index
    if not rewriting.renew(editor, holder, cls) and may_have_keras_2_files(index):
        yield old_files.unsafe(editor, _MOVES)
    if index.keras != 2 and _holders.has_assigned_item(holder):
        yield old_files.adds_weights(editor, cls, only_on=3)
        if objects.sort_of(cls) is objects.Sort.MODEL:
            yield from old_files.refiles_layer(editor, cls)
