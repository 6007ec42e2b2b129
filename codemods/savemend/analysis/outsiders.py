"""Code outside a class that reaches into its instances."""

import ast

from savemend.analysis import classes
from savemend.analysis.class_graph import class_graph
from savemend.analysis.tree import module_of

_FEW = 3  # a helper that is handed a model need not name its class, so up to this many files are all read


def attribute_uses(cls: ast.ClassDef, name: str, *, changes_only: bool = False) -> list[ast.Attribute]:
    """Each `something.name`, other than `self.name`, in the files that may have to do with `cls`."""
    index = module_of(cls).index
    class_names = {cls.name, *class_graph(index).heirs(cls.name)}
    words = ("tensorflow", "keras", module_of(cls).path.stem, *class_names)
    change = r"\s*(?:\+?=(?!=)|\.(?:append|extend))" if changes_only else ""
    paths = index.mentioning(name, rf"\.{name}\b(?<!\bself\.{name}){change}")
    related = [path for path in paths if len(paths) <= _FEW or any(word in index.text(path) for word in words)]
    return [use for module in index.modules(related) for use in classes.foreign_attributes(module.tree, name)]
