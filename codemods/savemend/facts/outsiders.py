"""Code outside a class that reaches into its instances."""

import ast
from pathlib import Path

from savemend.inference import classes
from savemend.project.class_graph import class_graph
from savemend.syntax.tree import is_stored, method_call_on, module_of

_FEW = 3  # a helper that is handed a model need not name its class, so up to this many files all count


def attribute_uses(cls: ast.ClassDef, name: str) -> list[ast.Attribute]:
    """Each `something.name`, other than `self.name`, in the files that may have to do with `cls`."""
    return _uses_in(module_of(cls).index.accessing(name), cls, name)


def _uses_in(candidates: list[Path], cls: ast.ClassDef, name: str) -> list[ast.Attribute]:
    index = module_of(cls).index
    paths = sorted(candidates, key=lambda path: not _is_related(cls, path))
    by_file = (uses for module in index.modules(paths) if (uses := classes.foreign_attributes(module.tree, name)))
    related: list[ast.Attribute] = []
    others: list[ast.Attribute] = []
    for count, uses in enumerate(by_file, 1):
        if _is_related(cls, module_of(uses[0]).path):
            related += uses
        elif count > _FEW:
            return related
        else:
            others += uses
    return related + others


def changes(cls: ast.ClassDef, name: str) -> list[ast.Attribute]:
    """Those that assign to it, or add to it."""
    found = _uses_in(module_of(cls).index.changing(name), cls, name)
    return [use for use in found if is_stored(use) or method_call_on(use, "append", "extend")]


def _is_related(cls: ast.ClassDef, path: Path) -> bool:
    home = module_of(cls)
    words = ("tensorflow", "keras", "tf_keras", home.path.stem, cls.name, *class_graph(home.index).heirs(cls.name))
    return not home.index.summary(path).words.isdisjoint(words)
