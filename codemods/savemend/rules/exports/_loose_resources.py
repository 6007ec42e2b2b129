"""Tables, variables and models that an exported function uses, and that nothing in the save holds."""

import ast
import re
from collections.abc import Iterator
from typing import NamedTuple

from savemend import inference
from savemend.facts import tracking
from savemend.facts.saving import accesses
from savemend.facts.saving.accesses import Act
from savemend.inference import classes, kinds, uses
from savemend.inference.uses import Role, Use
from savemend.inference.values import Closure, Result, Value
from savemend.rules.exports import _graph_saves, _logged_summaries
from savemend.rules.exports._graph_saves import Format, Save
from savemend.syntax import signatures
from savemend.syntax.module import Module
from savemend.syntax.scopes import free_names
from savemend.syntax.tree import Function, inside, last_name, method_call_on, parent, place

_TABLE = re.compile(r"tensorflow\.lookup\.(experimental\.)?\w*Table|keras\.layers\.(\w+Lookup|TextVectorization)")
_PASSES_THROUGH = ("builtins.", "numpy.", "keras.optimizers.", "tensorflow.train.")


class Loose(NamedTuple):
    read: ast.Name  # in the exported function
    is_table: bool


class Export(NamedTuple):
    call: ast.Call
    save: Save | None  # None for an `ExportArchive`
    loose: list[Loose]


def exports(module: Module) -> Iterator[Export]:
    for save in _graph_saves.in_module(module):
        if save.format is not Format.CALLBACK and last_name(save.call.func) != "write_out":
            functions = list(_logged_summaries.exported(save, _graph_saves.parts(save)))
            # `export` finds the variables that its functions use, but not the tables.
            if found := [
                each for each in _loose_in(functions, save) if each.is_table or save.format is not Format.EXPORT
            ]:
                yield Export(save.call, save, found)
    for write in accesses.in_module(module, Act.WRITE_ARCHIVE):
        assert write.model
        served = [v for v in inference.values_of_any(accesses.endpoints(write.model)) if isinstance(v, Closure)]
        if found := [each for each in _loose_in(served, None) if each.is_table]:
            yield Export(write.call, None, found)


def _loose_in(functions: list[Closure], save: Save | None) -> list[Loose]:
    reached = _with_helpers([function.node for function in functions])
    found: dict[ast.Call, Loose] = {}
    for read in (name for function in reached for name in free_names(function) if not classes.is_self(name)):
        values = kinds.known(inference.values_of(read))
        makers = [getattr(value, "call", None) for value in values]
        if len(values) != 1 or not all(map(_is_resource, values)) or not makers[0] or makers[0] in found:
            continue
        is_saved = save is not None and makers[0] in [getattr(value, "call", None) for value in save.model]
        # What a layer's own method makes is `closure-layer`'s to judge.
        is_own = (owner := classes.class_around(makers[0])) is not None and classes.is_trackable(owner)
        if not (is_saved or is_own or _is_step(read) or any(_holds(use) for use in uses.follow(makers[0]))):
            found[makers[0]] = Loose(read, all(map(_is_table, values)))
    return sorted(found.values(), key=lambda each: place(each.read))


def _with_helpers(functions: list[Function]) -> list[Function]:
    for function in functions:
        called = inference.values_of_any(c.func for c in inside(function, ast.Call) if isinstance(c.func, ast.Name))
        functions += [value.node for value in called if isinstance(value, Closure) and value.node not in functions]
    return functions


def _is_table(value: Value) -> bool:
    return isinstance(value, Result) and bool(_TABLE.fullmatch(value.callee))


def _is_resource(value: Value) -> bool:
    return _is_table(value) or kinds.is_variable(value) or kinds.is_weighted_layer(value)


def _is_step(read: ast.Name) -> bool:
    """A summary's step goes out of the graph with the summary."""
    call = signatures.call_passing(read)
    return call is not None and inference.callee(call).startswith("tensorflow.summary.")


def _holds(use: Use) -> bool:
    if use.role in (Role.STORED, Role.LOST):
        return use.role is Role.STORED or not isinstance(parent(use.node), ast.Return | ast.Lambda)
    if use.role is not Role.USED:
        return False
    if call := signatures.call_passing(use.node):
        called = inference.callee(call)
        is_attached = (
            isinstance(parent(call), ast.Assign) and called == "tensorflow.train.Checkpoint" and _is_on_object(call)
        )
        is_op = called.startswith("tensorflow.") and called.rpartition(".")[2][:1].islower()
        return is_attached or not (is_op or called.startswith(_PASSES_THROUGH))
    is_taken_apart = getattr(parent(use.node), "attr", None) in ("input", "inputs", "layers", "output", "outputs")
    is_listed = getattr(parent(use.node), "attr", None) in ("variables", "weights", "trainable_variables")
    return (
        tracking.is_applied_in_graph(use.node)
        or is_taken_apart
        or is_listed
        or bool(method_call_on(use.node, "get_layer"))
    )


def _is_on_object(call: ast.Call) -> bool:
    return any(isinstance(target, ast.Attribute) for target in getattr(parent(call), "targets", ()))
