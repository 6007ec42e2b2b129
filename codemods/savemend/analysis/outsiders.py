"""Code outside a class that reaches into its instances."""

import ast

from savemend.analysis import classes, outline
from savemend.analysis.tree import module_of, per_project


@per_project
def attribute_uses(cls: ast.ClassDef, name: str) -> list[ast.Attribute]:
    """Each `something.name`, other than `self.name`, in the files that may have to do with `cls`."""
    index = module_of(cls).index
    class_names = {cls.name, *outline.heirs(index, cls.name)[0]}
    words = ("tensorflow", "keras", module_of(cls).path.stem, *class_names)
    paths = index.mentioning(name, rf"\.{name}\b(?<!\bself\.{name})")
    related = (path for path in paths if any(word in index.text(path) for word in words))
    return [
        use for module in index.modules(related) for use in module.attributes(name) if not classes.is_self(use.value)
    ]
