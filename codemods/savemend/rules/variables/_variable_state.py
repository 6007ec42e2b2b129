"""Whether a variable is part of a layer's state, and whether a weight could take its place."""

import ast

from savemend import inference
from savemend.catalog import frameworks
from savemend.catalog.keras_api import BUILT_IN_WEIGHTS
from savemend.errors import NoFix
from savemend.facts import phases
from savemend.inference import classes, uses
from savemend.inference.uses import Role, Use
from savemend.inference.values import is_none
from savemend.project import search
from savemend.syntax import signatures
from savemend.syntax.scopes import function_of
from savemend.syntax.tree import (
    Def,
    ancestors,
    block_of,
    call_of,
    is_stored,
    is_within,
    last_name,
    literal,
    method_call_on,
    module_of,
    parent,
    place,
    where,
)

PLAIN_BASES = frozenset({frameworks.LAYER, frameworks.MODEL, "builtins.object"})
_READ_NAMES = frozenset({"name", "path", "exclude_from_weight_decay"})
_LIST_WEIGHTS = frozenset(
    {"weights", "variables", "trainable_weights", "trainable_variables", "exclude_from_weight_decay"}
)


def is_layer_state(call: ast.Call) -> bool:
    """Whether the layer keeps the variable, or builds its computation from it."""
    found = uses.follow(call)
    if any(_is_set_by_name(use) or (use.role is Role.STORED and _belongs_to_self(use.node)) for use in found):
        return True
    if not phases.during_construction(call):
        return False
    is_frozen = literal(signatures.argument(call, 1, "trainable")) is False
    is_handed_on = any(use.role is Role.STORED or _goes_to_other_object(use) for use in found)
    is_scratch = any(method_call_on(use.node, "numpy") for use in found)
    return _is_captured(call, found) or not (is_frozen or is_handed_on or is_scratch)


def require_place_for_weight(call: ast.expr, cls: ast.ClassDef) -> Def:
    """The method in which `call` stands, if `add_weight` can be called there."""
    method = classes.method_around(call)
    if method is None or classes.self_name(method) is None:
        raise NoFix("variable-in-static-method", "it is made in a method that has no `self`")
    if not classes.is_layer(cls) and not all(map(classes.is_layer, classes.subclasses(cls))):
        raise NoFix("variable-in-shared-mixin", f"`{cls.name}` is also mixed into classes that are no layers")
    if not phases.during_construction(call):
        raise NoFix(
            "variable-made-after-build", "it can be made after the layer is built, when Keras 3 takes no more weights"
        )
    if phases.before_super_init(call):
        raise NoFix("variable-before-super-init", "it is made before `super().__init__()`")
    constructor = classes.find_method(cls, "__init__")
    if constructor and classes.is_layer(cls) and not classes.super_calls(constructor):
        raise NoFix("variable-without-super-init", "`__init__` doesn't call `super().__init__()`")
    function = function_of(call)
    if function and function is not method and not _is_only_called(function):
        raise NoFix("variable-in-deferred-function", "it is made in a function that runs at another time")
    if classes.find_method(cls, "add_weight"):
        raise NoFix("add-weight-is-overridden", "the class has an `add_weight` of its own")
    return method


def require_sole_owner(call: ast.Call, cls: ast.ClassDef) -> None:
    """A weight stays in its layer for good, so it must neither replace another one nor be replaced."""
    found = uses.follow(call, through_self=True)
    if not (_is_captured(call, found) or any(use.role is Role.STORED or _is_set_by_name(use) for use in found)):
        raise NoFix("variable-is-not-kept", "the layer keeps only what is computed from it, and not the variable")
    for use in found:
        if use.role is not Role.STORED or use.nesting or not classes.is_self_attribute(use.node):
            continue
        name = str(last_name(use.node))
        if name in BUILT_IN_WEIGHTS and {base.name for base in classes.external_bases(cls)} - PLAIN_BASES:
            raise NoFix(
                "variable-replaces-stock-weight",
                f"it may replace the `{name}` of the Keras layer that the class extends",
            )
        for store in classes.references(cls, name):
            if is_stored(store) and store is not use.node and not are_alternatives(store, use.node):
                values = inference.assigned(store, None)
                is_placeholder = all(map(is_none, values)) and phases.during_construction(store)
                if not is_placeholder and not isinstance(parent(store), ast.AugAssign):
                    raise NoFix("variable-is-reassigned", f"`self.{name}` is also assigned at {where(store)}")


def require_free_to_rename(name: ast.expr | None) -> None:
    """Keras 3 refuses a `/` in a name, and the program may pick weights by one."""
    text = literal(name)
    if name is None or not isinstance(text, str) or "/" not in text:
        return
    index = module_of(name).index
    for node in search.strings(index, lambda part: "/" in part and part.strip("/") and _overlap(part, text)):
        is_a_name = getattr(parent(node), "arg", None) == "name"
        if node is not name and not is_a_name and module_of(node).attributes("name"):
            raise NoFix(
                "variable-is-found-by-name",
                f"Keras 3 refuses the `/` in its name, by which {where(node)} may look for it",
            )


def lookup_by_name(at: ast.AST, old: str, new: str) -> ast.AST | None:
    """A string with which the program may pick weights, and which tells these two names apart."""

    def tells_apart(text: str) -> bool:
        sought = text.rpartition("/")[2].removesuffix(":0").strip("^$.*")
        return len(sought) > 1 and (sought in old) != (sought in new)

    for node in search.strings(module_of(at).index, tells_apart):
        is_a_name = getattr(parent(node), "arg", None) == "name" or is_within(node, at)
        read = module_of(node).index.summary(module_of(node).path).attributes
        if not is_a_name and not read.isdisjoint(_READ_NAMES) and not read.isdisjoint(_LIST_WEIGHTS):
            return node
    return None


def _overlap(sought: str, name: str) -> bool:
    return sought in f"{name}:0" or name in sought


def are_alternatives(one: ast.AST, other: ast.AST) -> bool:
    """Whether at most one of two places runs on an instance."""
    first, second = classes.class_around(one), classes.class_around(other)
    if first and second and first is not second:
        methods = [entry.method for node in (one, other) for entry in phases.entries(node)]
        related = first in classes.lineage(second) or second in classes.lineage(first)
        overrides = len({method.name for method in methods}) == 1 and methods[0].name == "build"
        base = first if first in classes.lineage(second) else second
        heirs = (method for method in methods if classes.class_defining(method) not in classes.lineage(base))
        return not related or (overrides and not any(map(classes.super_calls, heirs)))
    if _leaves_before(one, other) or _leaves_before(other, one):
        return True
    branches = {parent(node): node for node in (one, *ancestors(one)) if isinstance(node, ast.stmt)}
    for node in (other, *ancestors(other)):
        if isinstance(fork := parent(node), ast.If) and fork in branches:
            return (node in fork.body) != (branches[fork] in fork.body)
    return False


def _leaves_before(first: ast.AST, second: ast.AST) -> bool:
    """Whether `first` lies in a branch that returns, and `second` after it in the same function."""
    for statement in (node for node in ancestors(first, function_of(first)) if isinstance(node, ast.stmt)):
        fork = parent(statement)
        if isinstance(fork, ast.If) and isinstance(block_of(statement)[-1], ast.Return | ast.Raise):
            return (
                function_of(second) is function_of(first)
                and not is_within(second, fork)
                and place(second) > place(fork)
            )
    return False


def _belongs_to_self(target: ast.expr) -> bool:
    while isinstance(target, ast.Attribute | ast.Subscript):
        target = target.value
    return classes.is_self(target)


def _is_set_by_name(use: Use) -> bool:
    return use.role is Role.USED and uses.is_set_on_self(use.node)


def _goes_to_other_object(use: Use) -> bool:
    call = signatures.call_passing(use.node) if use.role is Role.USED else None
    return call is not None and not frameworks.is_op(inference.callee(call))


def _is_captured(call: ast.Call, found: list[Use]) -> bool:
    readers = (function_of(use.node) for use in found if use.role is Role.READ)
    return any(reader and function_of(reader) is function_of(call) for reader in readers)


def _is_only_called(function: Def | ast.Lambda) -> bool:
    found = uses.follow(function) if isinstance(function, ast.Lambda) else uses.follow_binding(function)
    ends = [use for use in found if use.role not in (Role.READ, Role.BOUND)]
    return all(use.role is Role.USED and call_of(use.node) for use in ends)
