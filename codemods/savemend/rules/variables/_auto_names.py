"""`setattr(self, layer.name, layer)`, for a layer that Keras names by a counter."""

import ast
from collections.abc import Iterator
from typing import NamedTuple

from savemend import inference
from savemend.facts import constructors, phases
from savemend.inference import classes, kinds, uses
from savemend.inference.uses import Role
from savemend.inference.values import Instance, Value
from savemend.syntax import signatures
from savemend.syntax.tree import inside, last_name, literal


class Naming(NamedTuple):
    call: ast.Call
    makers: list[ast.Call]  # those of the layers without a name


def in_class(cls: ast.ClassDef) -> Iterator[Naming]:
    for call in inside(cls, ast.Call):
        is_plain = inference.callee(call) == "builtins.setattr" and any(map(classes.is_self, call.args[:1]))
        is_dunder = last_name(call.func) == "__setattr__" and classes.is_self_attribute(call.func)
        if not (is_plain or is_dunder) or len(call.args) < 2:
            continue
        name, layer = call.args[-2:]
        if any(part.attr == "name" and ast.dump(part.value) == ast.dump(layer) for part in inside(name, ast.Attribute)):
            makers = (getattr(value, "call", None) for value in inference.values_of(layer) if _is_unnamed(value))
            if found := sorted(set(filter(None, makers)), key=lambda maker: maker.lineno):
                yield Naming(call, found)


def is_needless(naming: Naming, cls: ast.ClassDef) -> bool:
    calls = (call for member in classes.family(cls) for call in inside(member, ast.Call))
    if any(
        last_name(call.func) in ("getattr", "__getattribute__")
        and literal(call.args[-1:][0] if len(call.args) < 3 else call.args[1]) is ...
        for call in calls
        if call.args
    ):
        return False
    every = filter(None, (getattr(value, "call", None) for value in inference.values_of(naming.call.args[-1])))
    return all(
        any(use.role is Role.STORED and classes.is_self_attribute(use.node) for use in uses.follow(m)) for m in every
    )


def can_be_named(maker: ast.Call, cls: ast.ClassDef) -> bool:
    method = classes.method_around(maker)
    if classes.class_around(maker) is not cls or not method or method.name not in phases.CONSTRUCTION:
        return False
    made = [constructors.chain(value.cls) for value in inference.values_of(maker) if isinstance(value, Instance)]
    return all(step.forwards for steps in made for step in steps)


def _is_unnamed(value: Value) -> bool:
    call = getattr(value, "call", None)
    if (
        not (call and kinds.is_weighted_layer(value))
        or signatures.has_splat(call)
        or signatures.argument(call, None, "name")
    ):
        return False
    return not isinstance(value, Instance) or not any("name" in step.passed for step in constructors.chain(value.cls))
