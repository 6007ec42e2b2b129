"""Names that Keras 3 lacks, and that the project itself puts back, as in `keras.backend.dot = ops.dot`."""

import ast

from savemend import inference
from savemend.catalog import old_members
from savemend.catalog.old_members import Sort
from savemend.inference import classes
from savemend.rules.api import _definitions, _receivers

# Keras 2 took an assignment to these as a setting.
_SETTINGS = frozenset({"lr", "_name", "_trainable_weights", "_non_trainable_weights"})


def restores_name(node: ast.expr) -> bool:
    """Whether the project assigns this attribute of one of Keras's modules, or one that the chain goes through."""
    while isinstance(node, ast.Attribute):
        patched = {inference.imported_name(owner) for owner, _ in _definitions.assignments(node)}
        if patched and patched & inference.external_names(node.value):
            return True
        node = node.value
    return False


def restores_member(node: ast.Attribute, sort: Sort) -> bool:
    """Whether the project gives this member to one of Keras's classes, or to an object of this sort."""
    for owner, value in _definitions.assignments(node):
        sorts = {old_members.sort_of_name(name) for name in inference.external_names(owner)}
        if sort in sorts or (sort is Sort.MODEL and Sort.LAYER in sorts):
            return True
        is_alias = node.attr not in _SETTINGS or _is_own_rate(owner, value)
        if is_alias and not classes.is_self(owner) and _receivers.sort_of(owner) is sort:
            return True
    return False


def _is_own_rate(owner: ast.expr, value: ast.expr) -> bool:
    return ast.unparse(value) == f"{ast.unparse(owner)}.learning_rate"
