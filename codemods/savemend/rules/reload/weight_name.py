"""A weight has no name, or the same name as another in its layer.

Keras 2 can't write a SavedModel with an unnamed weight. Two weights with one name fail `.h5` on both generations, and
load wrong from a Keras 2 SavedModel without a word.

Before:

    self.slope = self.add_weight(name="coef", shape=(size,))
    self.intercept = self.add_weight(name="coef", shape=(size,))

After:

    self.slope = self.add_weight(name="coef", shape=(size,))
    self.intercept = self.add_weight(name="intercept", shape=(size,))

The fix is safe. There is none for a weight that a helper makes several times.
"""

import ast
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from savemend.analysis import classes, outline, uses
from savemend.analysis.index import Index
from savemend.analysis.module import Module
from savemend.analysis.reloading import weights
from savemend.analysis.reloading.weights import Weight
from savemend.editing import syntax, weight_names
from savemend.editing.editor import Editor
from savemend.errors import NoFix
from savemend.rules import Fault

_UNNAMED = "This weight has no name, so Keras 2 fails to write a SavedModel, or an `.h5` file with two of them."
_REPEATED = "Another weight of this layer has the same name, so `.h5` fails, and a Keras 2 SavedModel loads wrong."
_BY_HAND = "Give each weight a name that no other in its layer has."


def may_apply(index: Index, path: Path) -> bool:
    return "add_weight" in index.text(path) and outline.may_define_trackable(index, path)


def check(module: Module) -> Iterator[Fault]:
    for cls in filter(classes.is_layer, module.all(ast.ClassDef)):
        for weight in weights.badly_named(cls):
            yield Fault(weight.call, _REPEATED if weight.name else _UNNAMED, _BY_HAND, partial(_fix, weight, cls))


def _fix(weight: Weight, cls: ast.ClassDef, editor: Editor) -> str:
    if weight.is_shared:
        raise NoFix("unnamed", "the method that makes it runs several times")
    stem = weights.free_name(weight, weight_names.stem(weight.call, uses.follow(weight.call)), cls)
    name = weight_names.unique_code(editor, weight.call, stem, strict=True)
    changes, added = ({weight.name: name}, []) if weight.name else ({}, [f"name={name}"])
    editor.replace(weight.call, syntax.changed_call(weight.call, changes, added))
    return "Gives it a name of its own."
