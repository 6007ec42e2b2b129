"""Turns JSON that no one vouches for into dataclasses, by their annotations."""

import dataclasses
import types
import typing
from typing import Any, Literal, TypeVar, cast

_Kind = TypeVar("_Kind")
_NOUNS = {str: "a string", int: "an integer", bool: "true or false"}


def decode(kind: type[_Kind], value: object) -> _Kind:
    """Raises `ValueError`, naming the field. Unknown fields are left for later versions."""
    return cast(_Kind, _decode(kind, value, ""))


def _decode(kind: Any, value: object, where: str) -> object:
    origin, arguments = typing.get_origin(kind), typing.get_args(kind)
    if origin in (types.UnionType, typing.Union):
        if value is None and types.NoneType in arguments:
            return None
        choices = [choice for argument in arguments if _is_literal(argument) for choice in typing.get_args(argument)]
        return _choice(choices, value, where) if choices else _decode(arguments[0], value, where)
    if _is_literal(kind):
        return _choice(arguments, value, where)
    if origin is tuple:
        if not isinstance(value, list):
            raise ValueError(f"{where} must be a list")
        return tuple(_decode(arguments[0], item, f"{where}[{number}]") for number, item in enumerate(value))
    if dataclasses.is_dataclass(kind):
        return _record(kind, value, where)
    if type(value) is not kind:
        raise ValueError(f"{where} must be {_NOUNS[kind]}")
    return value


def _record(kind: Any, value: object, where: str) -> object:
    if not isinstance(value, dict):
        raise ValueError(f"{where or 'it'} must be an object")
    given = {}
    for field in dataclasses.fields(kind):
        name = f"{where}.{field.name}".lstrip(".")
        if field.name in value:
            given[field.name] = _decode(field.type, value[field.name], name)
        elif field.default is dataclasses.MISSING:
            raise ValueError(f"{name} is missing")
    return kind(**given)


def _choice(choices: typing.Sequence[object], value: object, where: str) -> object:
    if value not in choices:
        raise ValueError(f"{where} must be one of {', '.join(map(str, choices))}")
    return value


def _is_literal(kind: object) -> bool:
    return typing.get_origin(kind) is Literal
