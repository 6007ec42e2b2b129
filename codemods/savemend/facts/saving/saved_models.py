"""Which of the project's code goes into each model that the project itself saves."""

import ast
from collections.abc import Iterable
from itertools import filterfalse
from pathlib import Path
from typing import NamedTuple

from savemend import inference
from savemend.catalog import frameworks
from savemend.facts import objects
from savemend.facts.saving import accesses, entry_points, files
from savemend.facts.saving.accesses import Access, Act, FileKind
from savemend.inference import classes, containers, uses
from savemend.inference.values import (
    Class,
    Closure,
    Frame,
    Instance,
    Kind,
    Result,
    Super,
    Value,
    Values,
    Written,
    is_none,
)
from savemend.project import reach
from savemend.project.index import Index, per_run
from savemend.syntax import signatures
from savemend.syntax.tree import Function, inside, literal, method_call_on, module_of

_MAX_VALUES = 5000
_WRITE_STATE = (Act.SAVE_WEIGHTS, Act.SAVE_GRAPH, Act.EXPORT)


class SavedModel(NamedTuple):
    path: Path  # of the save
    kinds: set[FileKind]  # empty for a save of weights or of a graph, which holds no config
    is_compiled: bool  # whether the file holds its loss, its metrics and its optimizer
    lines: dict[Path, set[int]]  # of the classes and the calls that make its parts
    is_open: bool  # whether it may have other parts, which can't be followed
    is_unknown: bool  # whether it may be any of the project's models

    def has(self, path: Path, line: int) -> bool:
        return line in self.lines.get(path, ())


def may_hold(node: ast.AST) -> bool:
    """Whether the code at `node` may make, or be, a part of a model that is saved in any way."""
    return any(_is_open_to(model, node) or _has(model, node) for model in in_project(module_of(node).index))


def may_hold_config(node: ast.AST) -> bool:
    """The same for a file with its config. A SavedModel can do without, so a part that it only may have is none."""
    models = (model for model in in_project(module_of(node).index) if model.kinds)
    return any(_has(m, node) or (m.kinds != {FileKind.SAVED_MODEL} and _is_open_to(m, node)) for m in models)


def may_hold_compiled(maker: ast.AST) -> bool:
    """Whether the model that `maker` makes may be saved with what it was compiled with."""
    models = in_project(module_of(maker).index)
    return any(model.is_compiled and (model.is_unknown or _has(model, maker)) for model in models)


@per_run
def in_project(index: Index) -> list[SavedModel]:
    paths = files.counted(index, accesses.files_with(index, *_WRITE_STATE))
    whole = [_traced(save, save.kinds) for save in files.whole_model_saves(index)]
    return whole + [_traced(save, set()) for save in accesses.in_files(index, paths, *_WRITE_STATE)]


def _has(model: SavedModel, node: ast.AST) -> bool:
    return model.has(module_of(node).path, getattr(node, "lineno", 0))


def _is_open_to(model: SavedModel, node: ast.AST) -> bool:
    """What can't be followed may be anything in the save's own program, but nothing in another script."""
    index, path = module_of(node).index, module_of(node).path
    if not model.is_open or index.exists(path.parent / "__init__.py") or index.mentioning("import_module"):
        return model.is_open
    return reach.run_together(index, model.path, path)


def _traced(save: Access, kinds: set[FileKind]) -> SavedModel:
    parts, models = _Parts(), save.subjects
    values = inference.values_of_any(models)
    # A helper that the project never runs saves what a library's users hand it.
    if Kind.OPEN not in values or entry_points.may_run(save.call):
        parts.trace(values)
    is_open = (parts.is_cut_short or not models) and entry_points.may_run(save.call)
    is_unknown = is_open and not (models and all(map(_has_maker, filterfalse(is_none, values))))
    is_compiled = bool(kinds) and not _is_for_serving(save.call)
    return SavedModel(module_of(save.call).path, kinds, is_compiled, parts.lines, is_open, is_unknown)


def _is_for_serving(save: ast.Call) -> bool:
    has_no_optimizer = literal(signatures.argument(save, None, "include_optimizer")) is False
    return has_no_optimizer or signatures.argument(save, None, "signatures") is not None


def _has_maker(model: Value) -> bool:
    return isinstance(model, Instance) or (isinstance(model, Result) and bool(model.call and model.callee))


class _Parts:
    """Walks back from a model, through its outputs, to what makes its layers."""

    def __init__(self) -> None:
        self.lines: dict[Path, set[int]] = {}
        self.is_cut_short = False
        # The flag says that a value is a model, a layer or a tensor, and not just some setting.
        self._pending: list[tuple[Value, bool]] = []
        self._seen: set[tuple[Value, bool]] = set()
        self._bodies: set[ast.AST] = set()

    def trace(self, models: Values) -> None:
        self._add(models, True)
        while self._pending and len(self._seen) < _MAX_VALUES:
            self._visit(*self._pending.pop())
        self.is_cut_short |= bool(self._pending)

    def _add(self, values: Values, is_part: bool) -> None:
        new = {(value, is_part) for value in containers.contents(values)} - self._seen
        self._seen |= new
        self._pending += new

    def _follow(self, nodes: Iterable[ast.expr | None], frame: Frame | None, is_part: bool) -> None:
        self._add(inference.values_of_any(filter(None, nodes), frame), is_part)

    def _visit(self, value: Value, is_part: bool) -> None:
        match value:
            case Instance(call=ast.Call() as call) | Result(call=ast.Call() as call) if not files.is_counted(call):
                pass
            case Kind.UNKNOWN | Kind.OPEN | Kind.SYMBOLIC | Result(call=None):
                self.is_cut_short |= is_part
            case Super():
                self._visit(value.instance, is_part)
            case Instance(call=None):
                for cls in (value.cls, *classes.subclasses(value.cls)):
                    self._enter(cls)
            case Instance(call=ast.Call() as call) if objects.sort_of(value.cls):
                self._note(call)
                self._enter(value.cls)
                self._follow(signatures.arguments(call), value.frame, False)
            case Instance():
                self.is_cut_short |= is_part and classes.forward_method(value.cls) is not None
            case Class():
                self._enter(value.node)
            case Result(call=ast.Call() as call):
                self._visit_call(value.callee, call, value.frame, is_part)
            case Written(node=ast.BinOp(left=left, right=right)):
                self._follow([left, right], value.frame, False)
            case Written(node=ast.UnaryOp(operand=operand)):
                self._follow([operand], value.frame, is_part)

    def _visit_call(self, called: str, call: ast.Call, frame: Frame | None, is_part: bool) -> None:
        self._note(call)
        self._follow(signatures.arguments(call), frame, False)
        if called == frameworks.MODEL:
            self._follow([signatures.argument(call, 1, "outputs")], frame, True)
        elif called == "keras.Sequential":
            added = filter(None, (method_call_on(use.node, "add") for use in uses.follow(call, through_self=True)))
            self._follow([signatures.argument(call, 0, "layers")], frame, True)
            self._follow([signatures.argument(adding, 0, "layer") for adding in added], None, True)
        elif not called:
            self._follow([call.func, *call.args[:1]], frame, is_part)
        elif frameworks.is_op(called):
            self._follow(call.args[:1], frame, is_part)
        elif not frameworks.is_framework(called) and not frameworks.is_layer_class(called):
            self.is_cut_short |= is_part

    def _enter(self, definition: ast.ClassDef | Function) -> None:
        """All that a part's class makes, itself or through the project's functions, is a part too."""
        pending: list[ast.AST] = [definition]
        for found in pending:
            for body in classes.lineage(found) if isinstance(found, ast.ClassDef) else [found]:
                if body not in self._bodies:
                    self._bodies.add(body)
                    self._note(body)
                    called = (call.func for call in inside(body, ast.Call) if not inference.callee(call))
                    pending += (v.node for v in inference.values_of_any(called) if isinstance(v, Class | Closure))

    def _note(self, node: ast.AST) -> None:
        first = getattr(node, "lineno", 0)
        self.lines.setdefault(module_of(node).path, set()).update(range(first, getattr(node, "end_lineno", 0) + 1))
