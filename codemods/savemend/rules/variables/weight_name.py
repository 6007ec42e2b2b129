"""A weight has no name, or the same name as another in its layer.

Keras 2 can't write a SavedModel with an unnamed weight. Two weights with one name fail `.h5` on both generations, and
load wrong from a Keras 2 SavedModel without a word.

Before:

    self.slope = self.add_weight(name="coef", shape=(size,))
    self.intercept = self.add_weight(name="coef", shape=(size,))

After:

    self.slope = self.add_weight(name="slope", shape=(size,))
    self.intercept = self.add_weight(name="coef", shape=(size,))

The last weight keeps the name, because Keras 2's checkpoints have it under that key.

The fix is safe, unless the program picks weights by name, or old checkpoints know a weight by its name alone, or lack
it. There is none for a weight that a helper makes several times.
"""

import ast
from collections.abc import Iterator
from functools import partial

from savemend.editing import argument_lists, old_files
from savemend.editing.editor import Editor
from savemend.errors import NoFix
from savemend.facts.saving.old_files import checkpoint_writer, relied_on
from savemend.inference import classes, uses
from savemend.project.index import Index
from savemend.rules import Fault
from savemend.rules.variables import _variable_state, _weight_keys, _weight_names
from savemend.rules.variables._weight_keys import Weight
from savemend.syntax.module import Module
from savemend.syntax.tree import literal, module_of, where

GROUP = "reload"
_UNNAMED = "This weight has no name, so Keras 2 fails to write a SavedModel, or an `.h5` file with two of them."
_REPEATED = "Another weight of this layer has the same name, so `.h5` fails, and a Keras 2 SavedModel loads wrong."
_RENAMES_OTHER = "Renames the other, since Keras 2's checkpoints have this one under that name."
_KNOWN_BY_NAME = "No attribute holds it, so Keras 2's old checkpoints know it by name alone, and won't restore it."
_WAS_LOST = "Keras 2's old checkpoints lack the other weight, and load this one in its place with no error ({})."
_BY_HAND = "Give each weight a name that no other in its layer has."


def check(module: Module) -> Iterator[Fault]:
    for cls in filter(classes.is_layer, module.all(ast.ClassDef)):
        for weight in _weight_keys.badly_named(cls):
            yield Fault(weight.call, _REPEATED if weight.name else _UNNAMED, _BY_HAND, partial(_fix, weight, cls))


def _fix(weight: Weight, cls: ast.ClassDef, editor: Editor) -> str:
    renamed = _weight_keys.to_rename(weight, cls)
    names = [_rename(editor, each, classes.class_around(each.call) or cls) for each in renamed]
    summary = "Gives it a name of its own." if weight in renamed else _RENAMES_OTHER
    old = literal(weight.name) if weight.name else "Variable"
    lookups = (_variable_state.lookup_by_name(weight.call, old, new) for new in names if isinstance(old, str))
    if lookup := next(filter(None, lookups), None):
        return f"{summary} {old_files.unsafe(editor, f'{where(lookup)} may pick weights by name.')}"
    if weight.name and not all(map(_weight_keys.is_on_self, renamed)):
        return f"{summary} {old_files.unsafe(editor, _KNOWN_BY_NAME)}"
    if _weight_keys.takes_an_attribute(weight, cls) and (place := _checkpoints(module_of(cls).index)):
        return f"{summary} {old_files.unsafe(editor, _WAS_LOST.format(place))}"
    return summary


def _checkpoints(index: Index) -> str | None:
    return None if index.keras == 3 else relied_on(index) or checkpoint_writer(index)


def _rename(editor: Editor, weight: Weight, cls: ast.ClassDef) -> str:
    if weight.is_shared:
        raise NoFix("weight-made-by-shared-helper", "the method that makes it runs several times")
    stem = _weight_keys.free_name(weight, _weight_names.stem(weight.call, uses.follow(weight.call)), cls)
    name = _weight_names.unique_code(editor, weight.call, stem, strict=True, is_key=True)
    changes, added = ({weight.name: name}, []) if weight.name else ({}, [f"name={name}"])
    editor.replace(weight.call, argument_lists.changed_call(weight.call, changes, added))
    return stem
