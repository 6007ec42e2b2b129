"""A `build` runs twice at load, because it doesn't say that it has run.

Keras 2 calls `build` when it loads a `.keras` file, and again at the first call unless `self.built` is set. Weights
that `build` keeps in a list then double, and the load fails. A subclassed model gets fresh weights without a word, and
a setting that `build` rescales is rescaled twice.

Before:

    def build(self, input_shape):
        self.terms = [self.add_weight(name=f"term{i}", shape=()) for i in range(3)]

After:

    def build(self, input_shape):
        self.terms = [self.add_weight(name=f"term{i}", shape=()) for i in range(3)]
        self.built = True

The fix is safe.
"""

import ast
from collections.abc import Iterator
from functools import partial

from savemend.editing import members
from savemend.editing.editor import Editor
from savemend.facts import objects, phases
from savemend.facts.constructors import is_rescaled_in_build
from savemend.facts.saving import fate, files
from savemend.facts.saving.files import FileKind
from savemend.inference import classes
from savemend.rules import AtLoad, Fault
from savemend.rules.builds import _build_methods
from savemend.syntax.module import Module
from savemend.syntax.tree import inside

GROUP = "reload"
AT_LOAD = AtLoad.WRONG
_MESSAGE = "Keras 2 runs this `build` twice when it loads a `.keras` file, so the model fails to load, or loads wrong."


def check(module: Module) -> Iterator[Fault]:
    for cls in module.all(ast.ClassDef) if module.index.keras != 3 else ():
        build = classes.own_method(cls, "build")
        if not (build and classes.is_layer(cls)):
            continue
        rescales = not phases.marks_built(build) and any(map(is_rescaled_in_build, inside(build, ast.Attribute)))
        if not (rescales or _build_methods.doubles_at_load(build, cls)):
            continue
        if files.may_use(module.index, FileKind.KERAS) and fate.is_deserialised(cls):
            at_load = None if rescales or objects.sort_of(cls) is objects.Sort.MODEL else AtLoad.RAISES
            yield Fault(build, _MESSAGE, "End it with `self.built = True`.", partial(_fix, cls), at_load=at_load)


def _fix(cls: ast.ClassDef, editor: Editor) -> str:
    members.mark_built(editor, cls)
    return "Ends it with `self.built = True`."
