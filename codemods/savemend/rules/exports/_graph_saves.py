"""The calls that write a model's graph, and the objects that such a save reaches."""

import ast
from collections.abc import Iterator
from enum import Enum, auto
from typing import NamedTuple

from savemend import inference
from savemend.catalog import frameworks
from savemend.facts import tensors
from savemend.facts.saving import accesses, files, saved_objects
from savemend.facts.saving.accesses import Act
from savemend.inference import classes, containers, kinds, uses
from savemend.inference.values import NOTHING, Closure, Instance, Result, Super, Value, Values
from savemend.syntax import signatures
from savemend.syntax.module import Module
from savemend.syntax.scopes import function_of
from savemend.syntax.tree import inside, is_lookup, is_stored, method_call_on, module_of, parent, per_file, place

_WRAPPERS = ("Bidirectional", "RNN", "StackedRNNCells", "TimeDistributed")
_MAX_LEVELS = 4


class Format(Enum):
    SAVED_MODEL = auto()  # the object, with everything that it tracks
    EXPORT = auto()  # the forward pass only
    CALLBACK = auto()  # a SavedModel, written by `ModelCheckpoint` in the middle of `fit`


_FORMATS = {
    Act.SAVE: Format.SAVED_MODEL,
    Act.SAVE_GRAPH: Format.SAVED_MODEL,
    Act.EXPORT: Format.EXPORT,
    Act.WRITE_ARCHIVE: Format.EXPORT,
}


class Save(NamedTuple):
    call: ast.Call
    format: Format
    model: Values
    handle: str | None  # code for the model that can be repeated beside the call
    signatures: ast.expr | None


class Part(NamedTuple):
    instance: Instance
    path: str | None  # from the saved model, as in ".encoder.block"; None if it has no plain one


def in_module(module: Module) -> Iterator[Save]:
    for access in filter(files.saves_graph, accesses.in_module(module, *_FORMATS)):
        kind = Format.CALLBACK if access.is_callback else _FORMATS[access.act]
        for model in access.subjects:
            values, handle = inference.values_of(model), ast.unparse(model) if is_lookup(model) else None
            if instances := {value.instance for value in values if isinstance(value, Super)}:
                method = classes.method_around(access.call)
                values, handle = frozenset(instances), classes.self_name(method) if method else None
            if values and not (access.is_callback and saved_objects.has_own_save(model)):
                yield Save(access.call, kind, values, handle, access.given.get("signatures"))


def parts(save: Save) -> list[Part]:
    """The instances of the project's classes that the saved object is or holds."""
    found: dict[tuple[ast.ClassDef, str | None], Part] = {}

    def visit(value: Value, path: str | None, level: int) -> None:
        if level > _MAX_LEVELS:
            return
        if isinstance(value, Instance) and classes.is_trackable(value.cls) and (value.cls, path) not in found:
            found[value.cls, path] = Part(value, path)
            for name, held in attributes_of(value):
                for inner in containers.contents(held):
                    visit(inner, f"{path}.{name}" if path is not None and inner in held else None, level + 1)
        elif isinstance(value, Result) and value.call and kinds.is_layer(value):
            for inner in _layers_of(value, value.call):
                visit(inner, None, level + 1)

    for value in save.model:
        visit(value, "", 0)
    return sorted(found.values(), key=lambda part: (part.path is None, part.path or "", part.instance.cls.name))


def attributes_of(instance: Instance) -> Iterator[tuple[str, Values]]:
    for name in dict.fromkeys(name for cls in classes.lineage(instance.cls) for name in _used_as_objects(cls)):
        yield name, inference.of_instance(instance, name)


@per_file
def _used_as_objects(cls: ast.ClassDef) -> list[str]:
    """The attributes that `cls` assigns, but for settings that it only ever passes on, of which there are many."""
    used = [attribute for attribute in inside(cls, ast.Attribute) if classes.is_self(attribute.value)]
    stored = {a.attr: getattr(parent(a), "value", None) for a in used if is_stored(a)}
    objects = {
        a.attr
        for a in used
        if not is_stored(a) and not isinstance(parent(a), ast.keyword | ast.Dict | ast.Compare | ast.BinOp | ast.If)
    }
    read = {attribute.attr for attribute in used if not is_stored(attribute)}
    return [
        name for name, value in stored.items() if name in objects or name not in read or isinstance(value, ast.Call)
    ]


def assignments_before(save: Save) -> list[ast.Name | ast.Attribute]:
    """What the code that saves has assigned by then."""
    module, function = module_of(save.call), function_of(save.call)
    targets: list[ast.Name | ast.Attribute] = [*module.all(ast.Name), *module.all(ast.Attribute)]
    return [t for t in targets if is_stored(t) and place(t) < place(save.call) and function_of(t) is function]


def _layers_of(model: Result, call: ast.Call) -> Values:
    """The layers in a wrapper or a `Sequential`, and those applied where a functional model is put together."""
    given = signatures.arguments(call)
    if model.callee == frameworks.MODEL:
        given = _applied_beside(call)
    elif model.callee == "keras.Sequential":
        added = (method_call_on(use.node, "add") for use in uses.follow(call, through_self=True))
        given += [adding.args[0] for adding in added if adding and adding.args]
    elif model.callee.removeprefix("keras.layers.") not in _WRAPPERS:
        return NOTHING
    return containers.contents(inference.values_of_any(given, model.frame))


def _applied_beside(model: ast.Call) -> list[ast.expr]:
    """What is applied to Keras tensors in the function that makes `model`, and in the functions that it calls."""
    applied = []
    scopes: list[ast.AST] = [function_of(model) or module_of(model).tree]
    for scope in scopes:
        for call in inside(scope, ast.Call):
            is_ours = function_of(call) in (scope, None) and not inference.callee(call)
            if is_ours and any(map(tensors.is_symbolic, call.args[:1])):
                applied.append(call.func)
                helpers = (value.node for value in inference.values_of(call.func) if isinstance(value, Closure))
                scopes += [helper for helper in helpers if helper not in scopes]
    return applied
