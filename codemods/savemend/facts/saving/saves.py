"""The calls that write a model's graph, and the objects that such a save reaches."""

import ast
from collections.abc import Iterator
from enum import Enum, auto
from typing import NamedTuple

from savemend import inference
from savemend.catalog import frameworks
from savemend.facts import tensors
from savemend.inference import classes, containers, kinds, uses
from savemend.inference.uses import Role
from savemend.inference.values import NOTHING, Closure, Instance, Result, Super, Value, Values, Written
from savemend.project import search
from savemend.syntax import signatures
from savemend.syntax.module import Module
from savemend.syntax.scopes import function_of
from savemend.syntax.tree import inside, is_lookup, is_stored, method_call_on, module_of, parent, per_file, place

GRAPHLESS = (".h5", ".hdf5", ".keras")
_NAMES = ("save", "save_model", "export", "write_out", "ModelCheckpoint")
_WRAPPERS = ("Bidirectional", "RNN", "StackedRNNCells", "TimeDistributed")
_MAX_LEVELS = 4


class Format(Enum):
    SAVED_MODEL = auto()  # the object, with everything that it tracks
    EXPORT = auto()  # the forward pass only
    CALLBACK = auto()  # a SavedModel, written by `ModelCheckpoint` in the middle of `fit`


class Save(NamedTuple):
    call: ast.Call
    format: Format
    model: Values
    handle: str | None  # code for the model that can be repeated beside the call


class Part(NamedTuple):
    instance: Instance
    path: str | None  # from the saved model, as in ".encoder.block"; None if it has no plain one


def graph_saves(module: Module) -> Iterator[Save]:
    for call in search.calls_in(module, *_NAMES):
        method = call.func.attr if isinstance(call.func, ast.Attribute) else None
        match inference.callee(call):
            case "tensorflow.saved_model.save":
                yield from _of(call, Format.SAVED_MODEL, signatures.argument(call, 0, "obj"))
            case "keras.models.save_model" if _writes_graph(call, 1):
                yield from _of(call, Format.SAVED_MODEL, signatures.argument(call, 0, "model"))
            case "keras.callbacks.ModelCheckpoint" if _writes_graph(call, 0):
                if not any(kinds.constants(signatures.argument(call, 4, "save_weights_only") or call) or [False]):
                    fitted = (save for model in fitted_with(call) for save in _of(call, Format.CALLBACK, model))
                    yield from (save for save in fitted if not _has_own_save(save.model))
            case "" if isinstance(call.func, ast.Attribute) and method == "write_out":
                yield from (save for model in _served_by(call.func.value) for save in _of(call, Format.EXPORT, model))
            case "" if isinstance(call.func, ast.Attribute) and method in ("save", "export"):
                is_overridden = any(isinstance(value, Closure) for value in inference.values_of(call.func))
                if not is_overridden and (method == "export" or _writes_graph(call, 0)):
                    kind = Format.EXPORT if method == "export" else Format.SAVED_MODEL
                    yield from (s for s in _of(call, kind, call.func.value) if any(map(kinds.is_layer, s.model)))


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


def _of(call: ast.Call, kind: Format, model: ast.expr | None) -> Iterator[Save]:
    values = inference.values_of(model) if model else NOTHING
    handle = ast.unparse(model) if model and is_lookup(model) else None
    if instances := {value.instance for value in values if isinstance(value, Super)}:
        method = classes.method_around(call)
        values, handle = frozenset(instances), classes.self_name(method) if method else None
    if values:
        yield Save(call, kind, values, handle)


def _writes_graph(call: ast.Call, position: int) -> bool:
    stated = signatures.argument(call, None, "save_format")
    if stated and (formats := kinds.constants(stated)) and None not in formats:
        return "tf" in formats
    target = signatures.argument(call, position, "filepath")
    found = endings(target) if target else []
    return not found or not all(ending.endswith(GRAPHLESS) for ending in found)


def endings(path: ast.expr, levels: int = 6) -> list[str]:
    """How a path can end, where the code says."""
    found: list[str] = []
    for value in inference.values_of(path) if levels else ():
        node = value.node if isinstance(value, Written) else getattr(value, "call", None)
        match node:
            case ast.Constant(value=str() as text):
                found.append(text)
            case ast.BinOp(op=ast.Mod(), left=last) | ast.Call(func=ast.Attribute(attr="format", value=last)):
                found += endings(last, levels - 1)
            case ast.BinOp(right=last) | ast.JoinedStr(values=[*_, last]) | ast.FormattedValue(value=last):
                found += endings(last, levels - 1)
            case ast.Call(args=[*_, last]):
                found += endings(last, levels - 1)
    return found


def fitted_with(callback: ast.Call) -> Iterator[ast.expr]:
    for use in uses.follow(callback):
        call = signatures.call_passing(use.node) if use.role is Role.USED else None
        if call and isinstance(call.func, ast.Attribute) and call.func.attr == "fit":
            yield call.func.value


def _has_own_save(model: Values) -> bool:
    return any(classes.find_method(cls, "save") for cls in kinds.classes_of(model))


def archive_calls(archive: ast.expr, method: str) -> Iterator[ast.Call]:
    """The calls of one method on an `ExportArchive`."""
    for value in inference.values_of(archive):
        if isinstance(value, Result) and value.call and value.callee == "keras.export.ExportArchive":
            yield from filter(None, (method_call_on(use.node, method) for use in uses.follow(value.call)))


def _served_by(archive: ast.expr) -> Iterator[ast.expr]:
    """The models whose forward pass is an endpoint of an `ExportArchive`."""
    for function in (signatures.argument(adding, 1, "fn") for adding in archive_calls(archive, "add_endpoint")):
        called = [call.func for call in inside(function, ast.Call)] if isinstance(function, ast.Lambda) else [function]
        for node in filter(None, called):
            yield node.value if isinstance(node, ast.Attribute) and node.attr in ("call", "__call__") else node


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
