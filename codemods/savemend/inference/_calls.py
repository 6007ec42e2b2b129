"""What a call returns."""

import ast

from savemend import inference
from savemend.catalog import frameworks
from savemend.inference import _attributes, classes, containers
from savemend.inference.values import (
    NOTHING,
    UNKNOWN,
    Class,
    Closure,
    External,
    Frame,
    Instance,
    Kind,
    Many,
    Result,
    Row,
    Super,
    Value,
    Values,
    is_none,
    only,
)
from savemend.syntax.scopes import scope_of
from savemend.syntax.tree import Function, inside, literal, per_file

_MAX_FRAMES = 6
_INTEGERS = only(Kind.INTEGER)


def evaluate(call: ast.Call, frame: Frame | None) -> Values:
    if isinstance(call.func, ast.Attribute) and (known := _method_result(call.func, call, frame)):
        return known
    called = inference.values_of(call.func, frame)
    return NOTHING.union(*[_result(value, call, frame) for value in called if not is_none(value)])


def enter(function: Closure, call: ast.Call, caller: Frame | None) -> Frame | None:
    """The frame of one call, or None when calls are nested too deep to tell apart."""
    depth = 1 + max(caller.depth if caller else 0, function.frame.depth if function.frame else 0)
    return Frame(function, call, caller, depth) if depth <= _MAX_FRAMES else None


def returned(function: Function, frame: Frame | None) -> Values:
    results = return_expressions(function)
    return inference.values_of_any(results, frame) if results else UNKNOWN


@per_file
def return_expressions(function: Function) -> list[ast.expr]:
    if isinstance(function, ast.Lambda):
        return [function.body]
    returns = (node for node in inside(function, ast.Return) if scope_of(node) is function)
    return [node.value for node in returns if node.value]


def _result(called: Value, call: ast.Call, frame: Frame | None) -> Values:
    match called:
        case Class():
            return only(Instance(called.node, call, frame))
        case Closure():
            return returned(called.node, enter(called, call, frame))
        case External():
            return _external_result(called.name, call, frame)
        case Result(callee="functools.partial", call=ast.Call(args=[wrapped, *_])):
            makers = [v for v in inference.values_of(wrapped, called.frame) if isinstance(v, Class | External)]
            return NOTHING.union(*[_result(maker, call, frame) for maker in makers]) or only(Result("", call, frame))
    return only(Result("", call, frame))


def _external_result(name: str, call: ast.Call, frame: Frame | None) -> Values:
    def given(position: int) -> Values:
        return inference.values_of(call.args[position], frame) if position < len(call.args) else NOTHING

    match name:
        case frameworks.STATIC_SHAPE:
            return only(Kind.SHAPE)
        case "builtins.int" | "builtins.len" | "keras.backend.ndim":
            return _INTEGERS
        case "builtins.range":
            return only(Many(_INTEGERS))
        case "builtins.enumerate":
            return only(Many(only(Row((_INTEGERS, containers.iterated(given(0)))))))
        case "builtins.zip":
            return only(Many(only(Row(tuple(containers.iterated(given(i)) for i in range(len(call.args)))))))
        case "builtins.super":
            method = classes.method_around(call)
            cls = method and classes.class_defining(method)
            return only(Super(cls, _current_instance(cls, frame))) if cls else UNKNOWN
        case "builtins.getattr" if len(call.args) > 1 and isinstance(attribute := literal(call.args[1]), str):
            return _attributes.members(given(0), attribute, call) | given(2)
        case "tensorflow.function" | "copy.copy" | "copy.deepcopy" if call.args:
            return given(0)
        case _ if name in containers.SAME_ELEMENTS:
            return only(Kind.SHAPE) if given(0) == {Kind.SHAPE} else only(Many(containers.iterated(given(0))))
    return only(Result(name, call, frame))


def _current_instance(cls: ast.ClassDef, frame: Frame | None) -> Instance:
    receiver = frame.function.receiver if frame else None
    return receiver if isinstance(receiver, Instance) else Instance(cls)


def _method_result(method: ast.Attribute, call: ast.Call, frame: Frame | None) -> Values:
    """What a method of a built-in container or of a shape returns."""
    if method.attr not in ("values", "items", "pop", "get", "copy", "as_list", "get_shape"):
        return NOTHING
    if method.attr in ("as_list", "get_shape"):
        return only(Kind.SHAPE)
    receiver = inference.values_of(method.value, frame)
    if not any(map(containers.is_container, receiver)):
        return NOTHING
    elements = containers.item(receiver, None)
    pairs = only(Many(only(Row((UNKNOWN, elements)))))
    return {"values": only(Many(elements)), "items": pairs, "copy": receiver}.get(method.attr, elements)
