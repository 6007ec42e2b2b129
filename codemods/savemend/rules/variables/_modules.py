"""The project's `tf.Module` classes, and plain classes, that layers hold."""

import ast
from collections.abc import Iterator

from savemend import inference
from savemend.catalog import frameworks
from savemend.catalog.keras_api import RESERVED_ATTRIBUTES, words
from savemend.errors import NoFix
from savemend.facts import phases
from savemend.facts.saving import fate, files
from savemend.inference import classes, kinds, uses
from savemend.inference.uses import Role
from savemend.inference.values import Class
from savemend.rules.variables import _initial_values, _variable_uses
from savemend.syntax.scopes import bindings_in
from savemend.syntax.tree import block_of, call_of, inside, is_stored, last_name, module_of, where

_PLAIN_BASES = ("abc.ABC", "builtins.object")
_MODULE_ONLY = words("__call__ name_scope submodules with_name_scope")


def is_plain_module(cls: ast.ClassDef) -> bool:
    return frameworks.MODULE in {base.name for base in classes.external_bases(cls)} and not classes.is_layer(cls)


def plain_holders(layer: ast.ClassDef) -> Iterator[tuple[ast.Attribute, ast.ClassDef]]:
    """The attributes in which a layer keeps a plain object that has layers with weights, and that `call` applies."""
    forward = classes.own_method(layer, "call")
    applied = (
        [call.func for call in inside(forward, ast.Call) if classes.is_self_attribute(call.func)] if forward else []
    )
    for name in sorted({str(last_name(each)) for each in applied}):
        for store in filter(is_stored, classes.self_attributes(layer, name)):
            held = sorted(kinds.classes_of(inference.assigned(store, None)), key=lambda cls: cls.name)
            if plain := next((cls for cls in held if _is_plain_object(cls) and has_variables(cls)), None):
                yield store, plain
                break


def _is_plain_object(cls: ast.ClassDef) -> bool:
    bases = inference.values_of_any(base for member in classes.lineage(cls) for base in member.bases)
    is_known = all(isinstance(base, Class) or getattr(base, "name", "") in _PLAIN_BASES for base in bases)
    return is_known and not any(member.decorator_list for member in classes.lineage(cls))


def has_variables(cls: ast.ClassDef) -> bool:
    calls = (call for member in classes.lineage(cls) for call in inside(member, ast.Call))
    return any(kinds.has_weights(inference.values_of(call)) for call in calls)


def layers_holding(cls: ast.ClassDef) -> list[ast.ClassDef]:
    """The layers that store an instance, in a project that writes files which would lose it."""
    index = module_of(cls).index
    if not (files.rebuilds_from_configs(index) or index.mentioning("save_weights")):
        return []
    stores = (use.node for call in fate.creations(cls).calls for use in uses.follow(call) if use.role is Role.STORED)
    owners = (classes.class_around(store) for store in stores if classes.is_self_attribute(store))
    return [owner for owner in owners if owner and classes.is_layer(owner)]


def weight_stores(cls: ast.ClassDef) -> list[ast.Assign]:
    stores = (each for each in inside(cls, ast.Assign) if classes.is_self_attribute(each.targets[0]))
    return [store for store in stores if kinds.has_weights(inference.values_of(store.value))]


def are_interchangeable(stores: list[ast.Assign]) -> bool:
    """Whether these follow one another, with no comments, and none reads what another sets."""
    block, source = block_of(stores[0]), module_of(stores[0]).source
    start = block.index(stores[0])
    targets = {last_name(store.targets[0]) for store in stores}
    reads = {use.attr for store in stores for use in inside(store.value, ast.Attribute) if classes.is_self(use.value)}
    lines = map(source.line, range(stores[0].lineno - 1, (stores[-1].end_lineno or 0) + 1))
    return block[start : start + len(stores)] == stores and not reads & targets and not any("#" in x for x in lines)


def require_fit_for_layer(cls: ast.ClassDef) -> None:
    if len(cls.bases) != 1 or classes.lineage(cls) != [cls] or classes.has_subclass(cls) or cls.decorator_list:
        raise NoFix("module-has-relatives", "it has other bases, subclasses or a decorator")
    for use in inside(cls, ast.Attribute):
        is_own = classes.is_self(use.value) and is_stored(use) and use.attr in RESERVED_ATTRIBUTES
        if is_own or use.attr in _MODULE_ONLY:
            raise NoFix(
                "module-uses-clashing-attribute",
                f"a layer has no use for, or has its own, `{use.attr}`, at {where(use)}",
            )
    if taken := next((name for name in sorted(RESERVED_ATTRIBUTES) if bindings_in(cls, name)), None):
        raise NoFix("module-defines-layer-member", f"a layer has its own `{taken}`")
    forward, constructor = classes.own_method(cls, "__call__"), classes.own_method(cls, "__init__")
    if forward and any(isinstance(decorator, ast.Call) for decorator in forward.decorator_list):
        raise NoFix("module-call-has-signature", "its `__call__` has a signature of its own")
    ends = (use.node for made in fate.creations(cls).calls for use in uses.follow(made, through_self=True))
    for given in (given for call in filter(None, map(call_of, ends)) for given in call.args):
        if kinds.constants(given):
            raise NoFix(
                "module-given-number-by-position",
                f"{where(given)} passes it a number by position, which a Keras 3 layer refuses",
            )
    for call in classes.super_calls(constructor) if constructor else ():
        if len(call.args) > 1 or any(map(classes.is_self, call.args)):
            raise NoFix("module-init-called-by-name", "it calls `tf.Module.__init__` by name")
    for call in (call for call in inside(cls, ast.Call) if inference.callee(call) in kinds.VARIABLES):
        if not phases.during_construction(call):
            raise NoFix("module-makes-variable-late", f"it makes a variable outside `__init__`, at {where(call)}")
        # Without weights in place of its variables, the change would cure nothing on Keras 3.
        is_float = _initial_values.may_be_float(_initial_values.read(call))
        _variable_uses.adaptations(_variable_uses.all_uses(call).certain, is_float=is_float, is_trainable=False)
