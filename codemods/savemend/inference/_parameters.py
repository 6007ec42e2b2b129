"""What a parameter holds: what one call passes, or else what any call in the project does."""

import ast

from savemend import inference
from savemend.catalog import frameworks
from savemend.inference import callers, classes
from savemend.inference.values import NOTHING, UNKNOWN, Class, External, Frame, Instance, Kind, Result, Values, only
from savemend.syntax import signatures
from savemend.syntax.scopes import scope_of
from savemend.syntax.tree import Def, Function, inside

_CALLED_BY_KERAS = frozenset({"call", "train_step", "test_step", "predict_step", "compute_mask", "compute_loss"})
_TAKES_SHAPE = frozenset({"build", "compute_output_shape"})


def evaluate(parameter: ast.arg, frame: Frame | None) -> Values:
    function = scope_of(parameter)
    if not isinstance(function, Function) or parameter not in signatures.named(function):
        return UNKNOWN
    while frame and frame.function.node is not function:
        frame = frame.function.frame
    if parameter is classes.receiver_of(function):
        cls = classes.class_defining(function)
        if frame and frame.function.receiver:
            return only(frame.function.receiver)
        if cls:
            return only(Class(cls) if "classmethod" in signatures.decorators(function) else Instance(cls))
    if frame:
        passed = _passed(parameter, function, frame.call, frame.function.receiver is not None, frame.caller)
    else:
        passed = _passed_by_anyone(parameter, function)
    return passed | annotated(parameter.annotation) if passed & {Kind.OPEN, Kind.UNKNOWN} else passed


def _passed(parameter: ast.arg, function: Function, call: ast.Call, bound: bool, caller: Frame | None) -> Values:
    if passed := signatures.passed_for(parameter, function, call, bound):
        return inference.values_of(passed, caller)
    return _default(parameter, function) | (UNKNOWN if signatures.has_splat(call) else NOTHING)


def _passed_by_anyone(parameter: ast.arg, function: Function) -> Values:
    if not isinstance(function, Def):
        return _default(parameter, function) or UNKNOWN
    cls = classes.class_defining(function)
    if cls and function.name in _CALLED_BY_KERAS | _TAKES_SHAPE and classes.is_layer(cls):
        is_shape = function.name in _TAKES_SHAPE and signatures.positional(function)[1:2] == [parameter]
        return only(Kind.SHAPE) if is_shape else UNKNOWN
    found = callers.nearby_calls(function)
    sites = found.sites or ([] if cls else callers.indirect_calls(function))
    passed = NOTHING.union(*[_passed(parameter, function, site.call, site.bound, None) for site in sites])
    return passed if found.sites and found.complete else passed | _default(parameter, function) | only(Kind.OPEN)


def _default(parameter: ast.arg, function: Function) -> Values:
    default = signatures.defaults(function).get(parameter)
    return inference.values_of(default) if default else NOTHING


def annotated(annotation: ast.expr | None) -> Values:
    """An instance of each class that the annotation names, if the annotation is a class or a union."""
    if annotation is None or any("Optional" not in ast.unparse(s.value) for s in inside(annotation, ast.Subscript)):
        return NOTHING
    parts: list[ast.expr] = [*inside(annotation, ast.Name), *inside(annotation, ast.Attribute)]
    values = NOTHING
    for value in inference.values_of_any(parts):
        if isinstance(value, Class):
            values |= only(Instance(value.node))
        elif isinstance(value, External) and frameworks.is_layer_class(value.name):
            values |= only(Result(value.name, None))
    return values
