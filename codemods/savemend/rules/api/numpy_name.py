"""The code uses a name that the NumPy of a newer TensorFlow has removed.

Before:

    best = np.Inf
    labels = labels.astype(np.int)

After:

    best = np.inf
    labels = labels.astype(int)

This rule needs a run that fails on one such name, and then reports them all. The fixes are safe. There is none where
the file gives a built-in's name another meaning.
"""

import ast
from collections.abc import Iterator
from functools import partial

from savemend import inference
from savemend.catalog.numpy_names import BUILT_IN, RENAMED
from savemend.editing import fragments
from savemend.editing.editor import Editor
from savemend.errors import NoFix
from savemend.evidence import lookup
from savemend.facts import version_guards
from savemend.rules import Fault
from savemend.syntax.module import Module
from savemend.syntax.scopes import bindings_at
from savemend.syntax.tree import is_stored, parent

GROUP = "keras3"
_SYMPTOM = r"module 'numpy' has no attribute|`np\.\w+` was removed|cannot import name '\w+' from 'numpy'"


def check(module: Module) -> Iterator[Fault]:
    for name, new in (BUILT_IN | RENAMED).items() if lookup.has_failure(module.index, _SYMPTOM) else ():
        for use in module.attributes(name):
            is_numpys = inference.imported_name(use) == f"numpy.{name}" and not is_stored(use)
            if is_numpys and not version_guards.is_provided_for(use):
                yield Fault(use, f"NumPy has removed `{name}`.", f"Use `{new}`.", partial(_fix, use, new))
        for alias in (each for each in module.all(ast.alias) if each.name == name and name in RENAMED):
            if getattr(parent(alias), "module", None) == "numpy" and not version_guards.is_provided_for(alias):
                yield Fault(alias, f"NumPy has removed `{name}`.", f"Use `{new}`.", partial(_import, alias, new))


def _import(alias: ast.alias, new: str, editor: Editor) -> str:
    editor.replace(alias, f"{new} as {alias.asname or alias.name}")
    return f"Imports `{new}`, which is the same."


def _fix(use: ast.Attribute, new: str, editor: Editor) -> str:
    if use.attr in BUILT_IN and bindings_at(use, new):
        raise NoFix("built-in-is-shadowed", f"`{new}` is not the built-in here")
    editor.replace(use, new if use.attr in BUILT_IN else f"{fragments.operand(use.value)}.{new}")
    return f"Uses `{new}`, which is the same."
