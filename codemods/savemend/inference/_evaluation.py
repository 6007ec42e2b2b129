"""Infers what an expression can evaluate to, across functions, classes and files, without running anything."""

import ast
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from savemend.catalog import frameworks
from savemend.inference import _attributes, _calls, _names, _sightings, containers
from savemend.inference.values import NOTHING, UNKNOWN, Closure, External, Frame, Kind, Values, Written, only
from savemend.project import search
from savemend.project.index import Index
from savemend.syntax.module import Module
from savemend.syntax.scopes import bindings_of
from savemend.syntax.tree import module_of, parent

# Bounds on one question, past which its answer admits that it doesn't know.
_MAX_DEPTH = 200
_MAX_STEPS = 2000

_Question = tuple[ast.expr, Frame | None]


@dataclass
class _Progress:
    settled: dict[_Question, Values] = field(default_factory=dict)
    # Answers that met a cycle or a bound hold only for the outermost question that is being answered.
    provisional: dict[_Question, Values] = field(default_factory=dict)
    outermost: dict[_Question, Values] = field(default_factory=dict)
    shortcuts: int = 0
    depth: int = 0
    steps: int = 0


def values_of(node: ast.expr, frame: Frame | None = None) -> Values:
    memo = module_of(node).index.memo
    progress: _Progress = memo.get(_Progress) or memo.setdefault(_Progress, _Progress())
    question = (node, frame)
    if question in progress.settled:
        return progress.settled[question]
    if not progress.depth:
        if question in progress.outermost:
            return progress.outermost[question]
        progress.provisional, progress.steps = {}, 0
    if question in progress.provisional or progress.depth > _MAX_DEPTH or progress.steps > _MAX_STEPS:
        progress.shortcuts += 1
        return progress.provisional.get(question, only(Kind.OPEN))

    shortcuts = progress.shortcuts
    progress.provisional[question] = NOTHING
    progress.depth += 1
    progress.steps += 1
    try:
        answer = _evaluate(node, frame)
    finally:
        progress.depth -= 1
    if progress.shortcuts == shortcuts:
        progress.settled[question] = answer
    else:
        (progress.provisional if progress.depth else progress.outermost)[question] = answer
    return answer


def values_of_any(nodes: Iterable[ast.expr], frame: Frame | None = None) -> Values:
    return NOTHING.union(*[values_of(node, frame) for node in nodes])


def external_names(node: ast.expr) -> set[str]:
    """The canonical names of the outside things that `node` can be."""
    return {value.name for value in values_of(node) if isinstance(value, External)}


def callee(node: ast.AST) -> str:
    """The canonical name of the outside function or class that `node` calls by name, or "" if there is not just one."""
    return imported_name(node.func) if isinstance(node, ast.Call) else ""


def imported_name(node: ast.expr) -> str:
    """The canonical name of the outside thing that `node` names, or "" if there is not just one."""
    called = external_names(node) if _is_imported(node) else set()
    # A fallback for a missing import is often a stand-in from elsewhere.
    called = set(filter(frameworks.is_framework, called)) or called
    return called.pop() if len(called) == 1 else ""


def calls_of(module: Module, *wanted: str) -> list[ast.Call]:
    """The calls in `module` of the things with these canonical names."""
    named = search.calls_in(module, *(name.rpartition(".")[2] for name in wanted))
    return [call for call in named if callee(call) in wanted]


def calls_in_project(index: Index, *wanted: str) -> Iterator[ast.Call]:
    named = search.calls(index, *(name.rpartition(".")[2] for name in wanted))
    return (call for call in named if callee(call) in wanted)


def _is_imported(node: ast.AST | None, levels: int = 3) -> bool:
    """Whether `node` names an import or an alias of one, which is far cheaper to tell than what it is."""
    if isinstance(node, ast.Attribute):
        return _is_imported(node.value, levels) or _attributes.is_of_layers_module(node)
    if isinstance(node, ast.IfExp):
        return _is_imported(node.body, levels)
    if not (isinstance(node, ast.Name) and levels):
        return False
    bindings = bindings_of(node)
    aliased = (getattr(parent(binding), "value", None) for binding in bindings if isinstance(binding, ast.Name))
    is_import = not bindings or any(isinstance(binding, ast.alias) for binding in bindings)
    return is_import or any(_is_imported(value, levels - 1) for value in aliased)


def _evaluate(node: ast.expr, frame: Frame | None) -> Values:
    match node:
        case ast.Name():
            return _sightings.informed(node, _names.evaluate(node, frame))
        case ast.Attribute():
            return _sightings.informed(node, _attributes.evaluate(node, frame))
        case ast.Call():
            return _calls.evaluate(node, frame)
        case ast.Subscript():
            return _sightings.informed(node, containers.subscript(node, frame))
        case ast.Lambda():
            return only(Closure(node, frame))
        case ast.IfExp():
            return values_of_any([node.body, node.orelse], frame)
        case ast.BoolOp():
            return values_of_any(node.values, frame)
        case ast.NamedExpr():
            return values_of(node.value, frame)
        case ast.BinOp():
            return operated(node.op, values_of_any([node.left, node.right], frame), only(Written(node, frame)))
        case ast.Await() | ast.Yield() | ast.YieldFrom() | ast.Starred():
            return UNKNOWN
    return only(Written(node, frame))


def operated(operator: ast.operator, operands: Values, otherwise: Values) -> Values:
    """The result of an operator on containers or on integers, else `otherwise`."""
    joined = frozenset(filter(containers.is_container, operands))
    if joined and isinstance(operator, ast.Add | ast.Mult | ast.BitOr):
        return containers.unordered(joined)
    is_whole = not isinstance(operator, ast.Div | ast.Pow) and all(map(containers.is_integer, operands))
    return only(Kind.INTEGER) if is_whole else otherwise
