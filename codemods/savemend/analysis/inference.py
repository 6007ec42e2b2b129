"""Infers what an expression can evaluate to, across functions, classes and files, without running anything."""

import ast
from collections.abc import Iterable
from dataclasses import dataclass, field

from savemend.analysis import attributes, containers, frameworks, invocation, names
from savemend.analysis.tree import module_of
from savemend.analysis.values import NOTHING, UNKNOWN, Closure, External, Frame, Kind, Values, Written, only

# Bounds on one question, past which its answer admits that it doesn't know.
_MAX_DEPTH = 200
_MAX_STEPS = 20_000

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
    """The canonical name of the outside function or class that `node` calls, or "" if there is not just one."""
    called = external_names(node.func) if isinstance(node, ast.Call) else set()
    # A fallback for a missing import is often a stand-in from elsewhere.
    called = set(filter(frameworks.is_framework, called)) or called
    return called.pop() if len(called) == 1 else ""


def _evaluate(node: ast.expr, frame: Frame | None) -> Values:
    match node:
        case ast.Name():
            return names.evaluate(node, frame)
        case ast.Attribute():
            return attributes.evaluate(node, frame)
        case ast.Call():
            return invocation.evaluate(node, frame)
        case ast.Subscript():
            return containers.subscript(node, frame)
        case ast.Lambda():
            return only(Closure(node, frame))
        case ast.IfExp():
            return values_of_any([node.body, node.orelse], frame)
        case ast.BoolOp():
            return values_of_any(node.values, frame)
        case ast.NamedExpr():
            return values_of(node.value, frame)
        case ast.BinOp():
            return operated(node, node.op, [values_of(node.left, frame), values_of(node.right, frame)], frame)
        case ast.UnaryOp(op=ast.USub() | ast.Invert()) if not isinstance(node.operand, ast.Constant):
            return operated(node, node.op, [values_of(node.operand, frame)], frame)
        case ast.Compare(ops=[ast.Lt() | ast.LtE() | ast.Gt() | ast.GtE()]):
            compared = values_of_any([node.left, *node.comparators], frame)
            return only(Kind.SYMBOLIC if Kind.SYMBOLIC in compared else Written(node, frame))
        case ast.Await() | ast.Yield() | ast.YieldFrom() | ast.Starred():
            return UNKNOWN
    return only(Written(node, frame))


def operated(node: ast.expr, operator: ast.AST, operands: list[Values], frame: Frame | None) -> Values:
    together = NOTHING.union(*operands)
    if isinstance(operator, ast.Add | ast.Mult | ast.BitOr) and any(map(containers.is_container, together)):
        joined = [value for value in together if containers.is_container(value)]
        if Kind.SYMBOLIC not in together:
            return containers.unordered(frozenset(joined))
    if Kind.SYMBOLIC in together:
        return only(Kind.SYMBOLIC)
    if not isinstance(operator, ast.Div | ast.Pow) and all(map(containers.is_integer, together)):
        return only(Kind.INTEGER)
    return only(Written(node, frame)) | (together & only(Kind.OPEN))
