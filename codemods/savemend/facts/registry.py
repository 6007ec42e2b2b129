"""Whether a class or a function is in Keras's registry, and who counts on the name that it is saved under."""

import ast
import re
from collections.abc import Iterator
from pathlib import Path

from savemend import inference
from savemend.catalog.keras_api import words
from savemend.inference import classes, kinds
from savemend.inference.values import Class, Closure, External, Kind
from savemend.project.index import Index, per_run
from savemend.syntax import signatures
from savemend.syntax.tree import Def, call_of, inside, last_name, module_of, parent, per_project, where

REGISTER = "keras.utils.register_keras_serializable"
_REGISTRARS = frozenset({"register_keras_serializable", "get_custom_objects"})
_HARMLESS = words("abc builtins dataclasses functools gin keras tensorflow typeguard typing")
_WRITE_CONFIGS = ("get_config", "serialize", "serialize_keras_object", "to_json", "model_config")
_MAX_FUNCTIONS = 20

Definition = Def | ast.ClassDef


@per_project
def is_registered(definition: Definition) -> bool:
    """A decorator from elsewhere is trusted if its name says that it registers or exports."""
    named = (last_name(getattr(node, "func", node)) or "" for node in definition.decorator_list)
    if any(re.search("serializable|export", name) for name in named):
        return True
    if any(inference.callee(node) == REGISTER for node in definition.decorator_list):
        return True
    if _registers([hook for hook in _hooks(definition) if isinstance(hook, Definition)]):
        return True
    return (module_of(definition).path, definition.lineno) in _registered_by_calls(module_of(definition).index)[0]


def may_be_registered_by(definition: Definition) -> str:
    """What may register it in a way that can't be read, or "" if nothing does."""
    if unseen := [hook.name for hook in _hooks(definition) if isinstance(hook, External)]:
        return next((f"`{name}`" for name in sorted(unseen) if name.partition(".")[0] not in _HARMLESS), "")
    return _registered_by_calls(module_of(definition).index)[1]


@per_run
def reader_of_class_names(index: Index) -> str:
    """Where the project picks the class name out of a config, which for a registered class may have its package."""
    with_configs = {path for word in _WRITE_CONFIGS for path in index.mentioning(word)}
    for module in index.modules(path for path in index.mentioning("class_name") if path in with_configs):
        for key in (constant for constant in module.all(ast.Constant) if constant.value == "class_name"):
            above, call = parent(key), signatures.call_passing(key)
            if isinstance(above, ast.Subscript) or (call and last_name(call.func) in ("get", "pop")):
                return where(key)
    return ""


def _hooks(definition: Definition) -> Iterator[ast.AST | External]:
    """What is handed the definition as it is made: decorators, a metaclass, a base's `__init_subclass__`."""
    nodes = [getattr(node, "func", node) for node in definition.decorator_list]
    if isinstance(definition, ast.ClassDef):
        lineage = classes.lineage(definition)
        nodes += [keyword.value for cls in lineage for keyword in cls.keywords if keyword.arg == "metaclass"]
        yield from filter(None, (classes.own_method(base, "__init_subclass__") for base in lineage[1:]))
    for value in inference.values_of_any(nodes):
        if isinstance(value, External):
            yield value
        elif isinstance(value, Closure):
            yield value.node
        else:
            owners = [value.node] if isinstance(value, Class) else kinds.classes_of(frozenset({value}))
            yield from (member for owner in owners for member in classes.lineage(owner))


def _registers(pending: list[Definition]) -> bool:
    """Whether this code, or a function that it calls, registers anything."""
    for body in pending:
        calls = inside(body, ast.Call)
        if any(last_name(call.func) in _REGISTRARS or inference.callee(call) == REGISTER for call in calls):
            return True
        called = inference.values_of_any(call.func for call in calls if not inference.callee(call))
        helpers = {value.node for value in called if isinstance(value, Closure) and isinstance(value.node, Def)}
        pending += [helper for helper in helpers if helper not in pending and len(pending) < _MAX_FUNCTIONS]
    return False


@per_run
def _registered_by_calls(index: Index) -> tuple[set[tuple[Path, int]], str]:
    """What `register_keras_serializable(...)(it)` is given, and a place where that comes from a search."""
    found, search = set(), ""
    for call in filter(None, map(call_of, inference.calls_in_project(index, REGISTER))):
        for value in inference.values_of_any(call.args):
            if isinstance(value, Class | Closure):
                found.add((module_of(value.node).path, value.node.lineno))
            elif value is Kind.UNKNOWN or getattr(value, "callee", None) == "builtins.getattr":
                search = where(call)
    return found, search
