"""Names that Keras 3 lacks, and that the project itself puts back, as in `keras.backend.dot = ops.dot`."""

import ast
from collections.abc import Iterator

from savemend import inference
from savemend.inference import classes
from savemend.rules.api import _receivers
from savemend.rules.api._receivers import Sort
from savemend.syntax.tree import is_stored, literal, module_of, parent

# Keras 2 took an assignment to these as a setting.
_SETTINGS = frozenset({"lr", "_name", "_trainable_weights", "_non_trainable_weights"})


def restores_name(node: ast.expr) -> bool:
    """Whether the project assigns this attribute of one of Keras's modules, or one that the chain goes through."""
    while isinstance(node, ast.Attribute):
        patched = {name for owner, _ in _assignments(node) for name in inference.external_names(owner)}
        if patched and patched & inference.external_names(node.value):
            return True
        node = node.value
    return False


def restores_member(node: ast.Attribute, sort: Sort) -> bool:
    """Whether the project gives this member to one of Keras's classes, or to an object of this sort."""
    for owner, value in _assignments(node):
        sorts = {_receivers.sort_of_name(name) for name in inference.external_names(owner)}
        if sort in sorts or (sort is Sort.MODEL and Sort.LAYER in sorts):
            return True
        is_alias = node.attr not in _SETTINGS or _is_own_rate(owner, value)
        if is_alias and not classes.is_self(owner) and _receivers.sort_of(owner) is sort:
            return True
    return False


def _is_own_rate(owner: ast.expr, value: ast.expr) -> bool:
    return ast.unparse(value) == f"{ast.unparse(owner)}.learning_rate"


def _assignments(like: ast.Attribute) -> Iterator[tuple[ast.expr, ast.expr]]:
    """The owner and the value of each assignment to an attribute of this name."""
    index, name = module_of(like).index, like.attr
    likely = index.mentioning(name, rf"\.{name}\s*=[^=]|setattr\(.*\b{name}\b")
    for module in index.modules(likely):
        for target in filter(is_stored, module.attributes(name)):
            if isinstance(statement := parent(target), ast.Assign):
                yield target.value, statement.value
        for call in inference.calls_of(module, "builtins.setattr"):
            if len(call.args) == 3 and literal(call.args[1]) == name:
                yield call.args[0], call.args[2]
