"""Code outside a class that reaches into its instances."""

import ast
from pathlib import Path

from savemend.analysis import classes
from savemend.analysis.class_graph import class_graph
from savemend.analysis.tree import module_of

_FEW = 3  # a helper that is handed a model need not name its class, so up to this many files are all read
_CHANGE = r"\s*(?:\+?=(?!=)|\.(?:append|extend))"


def attribute_uses(cls: ast.ClassDef, name: str, *, changes_only: bool = False) -> list[ast.Attribute]:
    """Each `something.name`, other than `self.name`, in the files that may have to do with `cls`."""
    return _uses_in(_related_files(cls, name, _CHANGE if changes_only else ""), cls, name)


def instance_changes(cls: ast.ClassDef, name: str) -> list[ast.Attribute]:
    """The uses in those of the files that may change `name` on an instance, which a class method's `cls` is not."""
    index = module_of(cls).index
    beyond_cls = index.mentioning(name, rf"\.{name}\b(?<!\bself\.{name})(?<!\bcls\.{name}){_CHANGE}")
    related = _related_files(cls, name, _CHANGE)
    return _uses_in([p for p in related if p in beyond_cls or "@classmethod" not in index.text(p)], cls, name)


def _related_files(cls: ast.ClassDef, name: str, followed_by: str) -> list[Path]:
    index = module_of(cls).index
    class_names = {cls.name, *class_graph(index).heirs(cls.name)}
    words = ("tensorflow", "keras", module_of(cls).path.stem, *class_names)
    paths = index.mentioning(name, rf"\.{name}\b(?<!\bself\.{name}){followed_by}")
    return [path for path in paths if len(paths) <= _FEW or any(word in index.text(path) for word in words)]


def _uses_in(paths: list[Path], cls: ast.ClassDef, name: str) -> list[ast.Attribute]:
    modules = module_of(cls).index.modules(paths)
    return [use for module in modules for use in classes.foreign_attributes(module.tree, name)]
