"""Layers that a forward pass makes, applies and throws away."""

import ast
from collections.abc import Iterator

from savemend import inference
from savemend.facts import objects, phases
from savemend.inference import classes, kinds, uses
from savemend.inference.uses import Role
from savemend.inference.values import Instance, Result
from savemend.syntax.tree import Def, ancestors, call_of, inside, last_name, literal, parent

# Their only state comes from their arguments, so making one anew loses nothing.
_SELF_CONTAINED = (
    "CategoryEncoding",
    "Discretization",
    "HashedCrossing",
    "Hashing",
    "Normalization",
    "TimeDistributed",
)
_WEIGHTS_ARE_GIVEN = ("RNN", "Sequential", "StackedRNNCells", "TimeDistributed")
_WEIGHTLESS_BY_DEFAULT = ("Attention", "IntegerLookup", "StringLookup")


def throwaway_layers(cls: ast.ClassDef) -> Iterator[ast.Call]:
    for method in classes.methods(cls):
        makers = [call for call in inside(method, ast.Call) if _is_outermost_maker(call, method)]
        if makers and {entry.method.name for entry in phases.entries(makers[0])} == {"call"}:
            yield from filter(_is_only_applied, makers)


def _is_outermost_maker(call: ast.Call, method: Def) -> bool:
    outer = (above for above in ancestors(call, method) if isinstance(above, ast.Call) and _is_class_name(above))
    return _is_class_name(call) and method.name not in phases.CONSTRUCTION and not any(outer) and _has_weights(call)


def _is_class_name(call: ast.Call) -> bool:
    return objects.word_called(call)[:1].isupper()


def _has_weights(call: ast.Call) -> bool:
    for value in inference.values_of(call):
        if isinstance(value, Result) and value.callee.rpartition(".")[2] in _WEIGHTS_ARE_GIVEN:
            return any(_has_weights(inner) for inner in inside(call, ast.Call)[1:] if _is_class_name(inner))
        is_builtin = isinstance(value, Result) and value.callee.startswith("keras.layers.")
        if is_builtin and objects.word_called(call) not in _SELF_CONTAINED + _WEIGHTLESS_BY_DEFAULT:
            return kinds.is_weighted_layer(value)
        if isinstance(value, Instance):
            return kinds.is_weighted_layer(value) and _surely_has_weights(value.cls)
    return False


def _surely_has_weights(cls: ast.ClassDef) -> bool:
    calls = [call for member in classes.lineage(cls) for call in inside(member, ast.Call)]
    builtin = (call for call in calls if inference.callee(call).startswith("keras.layers.") and _is_class_name(call))
    return any(last_name(call.func) == "add_weight" for call in calls) or any(map(_has_weights, builtin))


def _is_only_applied(maker: ast.Call) -> bool:
    ends = [use for use in uses.follow(maker) if use.role not in (Role.BOUND, Role.READ)]
    is_applied = bool(ends) and all(use.role is Role.USED and call_of(use.node) for use in ends)
    return (is_applied or replaced_attribute(maker) is not None) and not _is_fixed(maker)


def replaced_attribute(maker: ast.Call) -> ast.Attribute | None:
    """The `self.x` of `self.x = Layer()`, where `call` does that every time."""
    statement = parent(maker)
    target = statement.targets[0] if isinstance(statement, ast.Assign) else None
    is_always = statement is not None and getattr(parent(statement), "name", None) == "call"
    return target if isinstance(target, ast.Attribute) and is_always and classes.is_self(target.value) else None


def _is_fixed(maker: ast.Call) -> bool:
    """A constant kernel, or a norm without weights, is the same each time."""
    given = {keyword.arg: literal(keyword.value) for keyword in maker.keywords}
    is_constant = given.get("trainable") is False and bool(
        {"kernel_initializer", "weights", "depthwise_initializer", "embeddings_initializer"} & given.keys()
    )
    is_bare = given.get("center") is False and given.get("scale") is False and "Batch" not in ast.unparse(maker.func)
    return is_constant or is_bare
