"""Whether Keras sees a layer after all, by another way than the one that hides it."""

import ast
from collections.abc import Iterable

from savemend import inference
from savemend.facts import phases, tensors
from savemend.inference import classes, kinds
from savemend.inference.uses import Role, Use
from savemend.inference.values import Result
from savemend.syntax import signatures
from savemend.syntax.scopes import bindings_in
from savemend.syntax.tree import call_of, last_name


def is_tracked_through(found: Iterable[Use]) -> bool:
    """Whether a layer with these uses certainly joins the layer whose methods they are in."""
    return any(_joins(use) and phases.during_construction(use.node) for use in found)


def surely_has_weights(cls: ast.ClassDef) -> bool:
    """Whether every instance has a weight that Keras 2 sees."""
    methods = filter(None, (classes.own_method(member, "__init__") for member in classes.lineage(cls)))
    for method in (*methods, *filter(None, [classes.find_method(cls, "build")])):
        for statement in (each for each in method.body if isinstance(each, ast.Assign)):
            value, stored = statement.value, Use(Role.STORED, statement.targets[0], ())
            is_stock = any(isinstance(v, Result) and kinds.is_weighted_layer(v) for v in inference.values_of(value))
            is_made = isinstance(value, ast.Call) and (is_stock or last_name(value.func) == "add_weight")
            if is_made and _joins(stored):
                return True
    return False


def is_applied_in_graph(node: ast.AST) -> bool:
    """Whether `node` is called on a Keras tensor, which makes a layer part of a functional model."""
    call = call_of(node)
    return call is not None and any(map(tensors.is_symbolic, call.args))


def _joins(use: Use) -> bool:
    if use.role is Role.STORED and classes.is_self_attribute(use.node):
        cls = classes.class_around(use.node)
        return cls is not None and not any(bindings_in(c, str(last_name(use.node))) for c in classes.lineage(cls))
    if use.role is not Role.USED:
        return False
    if call := signatures.call_passing(use.node):
        is_added = isinstance(call.func, ast.Attribute) and call.func.attr == "add"
        holders = inference.values_of(call.func.value if isinstance(call.func, ast.Attribute) and is_added else call)
        return any(isinstance(value, Result) and kinds.is_layer(value) for value in holders)
    return is_applied_in_graph(use.node)
