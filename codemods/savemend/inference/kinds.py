"""The questions that rules ask of values: is this a layer, does it have weights, is it a number?"""

import ast

from savemend import inference
from savemend.catalog import frameworks
from savemend.catalog.keras_api import SEEDED_LAYERS, STATELESS_LAYERS
from savemend.inference import _attributes, classes, containers, uses
from savemend.inference.values import Instance, Kind, Result, Value, Values, Written, is_none
from savemend.syntax.tree import call_of, inside, last_name, literal, method_call_on, parent, per_project

VARIABLES = frozenset({frameworks.VARIABLE, frameworks.BACKEND_VARIABLE})
_WEIGHTLESS = frozenset(f"keras.layers.{name}" for name in STATELESS_LAYERS | SEEDED_LAYERS)
_EMPTY_BASES = _WEIGHTLESS | {"builtins.object", "abc.ABC", frameworks.LAYER, frameworks.MODEL}
_MAKES_WEIGHT = frozenset({"add_weight", "add_variable", "Variable", "variable"})


def is_layer(value: Value) -> bool:
    if isinstance(value, Instance):
        return classes.is_layer(value.cls)
    return isinstance(value, Result) and frameworks.returns_layer(value.callee)


def is_variable(value: Value) -> bool:
    return isinstance(value, Result) and value.callee in VARIABLES


def is_weighted_layer(value: Value) -> bool:
    if isinstance(value, Instance):
        return is_layer(value) and _may_have_weights(value.cls)
    is_keras_layer = isinstance(value, Result) and is_layer(value)
    return is_keras_layer and getattr(value, "callee", None) not in _WEIGHTLESS and not _is_weightless_stack(value)


def has_weights(values: Values) -> bool:
    """Whether one of `values` is a variable or a layer with weights, or a container of them."""
    return any(is_weighted_layer(value) or is_variable(value) for value in containers.contents(values))


def is_integer(node: ast.expr) -> bool:
    values = inference.values_of(node)
    return bool(values) and all(map(containers.is_integer, values))


def classes_of(values: Values) -> set[ast.ClassDef]:
    return {value.cls for value in values if isinstance(value, Instance)}


def is_instance(values: Values, cls: ast.ClassDef) -> bool:
    return any(cls in classes.lineage(found) for found in classes_of(values))


def constants(node: ast.expr) -> list[object] | None:
    """Every value that `node` can have, if all of them are literals."""
    found = [literal(value.node) if isinstance(value, Written) else ... for value in inference.values_of(node)]
    return found if found and ... not in found else None


def dtype_name(dtype: ast.expr | str | None) -> str | None:
    """`float32` for any spelling of it."""
    if not isinstance(dtype, ast.expr):
        return dtype
    if isinstance(text := literal(dtype), str):
        return text
    package, _, name = "".join(inference.external_names(dtype)).rpartition(".")
    is_dtype = package in ("tensorflow", "tensorflow.dtypes", "numpy") and (
        name[-1].isdigit() or name in ("bool", "string")
    )
    return name if is_dtype and len(inference.values_of(dtype)) == 1 else None


def known(values: Values) -> Values:
    """`values` without None, and without what callers outside the project might pass."""
    return frozenset(value for value in values if value is not Kind.OPEN and not is_none(value))


def _is_weightless_stack(value: Value) -> bool:
    call = value.call if isinstance(value, Result) and value.callee == "keras.Sequential" else None
    listed = getattr(call.args[0], "elts", None) if call and call.args else None
    if not (call and listed) or not all(inference.callee(layer) in _WEIGHTLESS for layer in listed):
        return False
    return not any(method_call_on(use.node, "add") for use in uses.follow(call, through_self=True))


@per_project
def _may_have_weights(cls: ast.ClassDef) -> bool:
    if any(base.name not in _EMPTY_BASES for base in classes.external_bases(cls)):
        return True
    calls = [call for member in classes.lineage(cls) for call in inside(member, ast.Call)]
    if any(last_name(call.func) in _MAKES_WEIGHT for call in calls):
        return True
    mentions = [attribute for member in classes.lineage(cls) for attribute in inside(member, ast.Attribute)]
    used = [attribute for attribute in mentions if classes.is_self(attribute.value)]
    applied = {attribute.attr for attribute in mentions if call_of(attribute)}
    # A sublayer settles it at once, while a setting has to be followed back through every caller.
    likely = [use.attr for use in used if use.attr in applied and _is_given_a_result(use)]
    for name in dict.fromkeys([*likely, *sorted(use.attr for use in used)]):
        for value in containers.contents(_attributes.of_instance(Instance(cls), name)):
            is_unseen_callable = name in applied and value in (Kind.OPEN, Kind.UNKNOWN)
            if is_unseen_callable or (is_layer(value) and getattr(value, "callee", None) not in _WEIGHTLESS):
                return True
    # A functional model builds its layers before it calls its base's `__init__`.
    return any(keyword.arg == "outputs" for call in calls for keyword in call.keywords)


def _is_given_a_result(target: ast.Attribute) -> bool:
    statement = parent(target)
    return isinstance(statement, ast.Assign) and isinstance(statement.value, ast.Call)
