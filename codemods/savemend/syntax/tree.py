"""Questions about syntax alone: what surrounds a node, and where it lies."""

from __future__ import annotations

import ast
from collections.abc import Callable, Iterator
from functools import wraps
from operator import attrgetter
from typing import TYPE_CHECKING, Any, TypeVar, cast

if TYPE_CHECKING:
    from savemend.syntax.module import Module

Def = ast.FunctionDef | ast.AsyncFunctionDef
Function = ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda
Comprehension = ast.ListComp | ast.SetComp | ast.DictComp | ast.GeneratorExp
Loop = ast.For | ast.AsyncFor | ast.While
Node = TypeVar("Node", bound=ast.AST)
Question = TypeVar("Question", bound=Callable[..., Any])


# These run millions of times, which a Python function would make twice as slow.
module_of: Callable[[ast.AST], Module] = attrgetter("home")
parent: Callable[[ast.AST], ast.AST | None] = attrgetter("parent")
place: Callable[[ast.AST], tuple[int, int]] = attrgetter("lineno", "col_offset")  # sorts the nodes of a file


def ancestors(node: ast.AST, below: ast.AST | None = None) -> Iterator[ast.AST]:
    """From the parent outwards, stopping short of `below`."""
    current = parent(node)
    while current is not None and current is not below:
        yield current
        current = parent(current)


def is_within(node: ast.AST, outer: ast.AST) -> bool:
    return node is outer or any(above is outer for above in ancestors(node))


def statement_of(node: ast.AST) -> ast.stmt:
    return node if isinstance(node, ast.stmt) else next(a for a in ancestors(node) if isinstance(a, ast.stmt))


def statement_in(holder: ast.AST, node: ast.AST) -> ast.stmt:
    """The statement directly inside `holder` that contains `node`."""
    return next(a for a in (node, *ancestors(node)) if parent(a) is holder and isinstance(a, ast.stmt))


def block_of(statement: ast.stmt) -> list[ast.stmt]:
    holder = parent(statement)
    blocks: list[list[ast.stmt]] = [getattr(holder, field, []) for field in ("finalbody", "orelse", "body")]
    return next(block for block in blocks if block and place(block[0]) <= place(statement))


def span(node: ast.AST) -> tuple[int, int]:
    located: Any = node
    offset = module_of(node).offset
    return offset(located.lineno, located.col_offset), offset(located.end_lineno, located.end_col_offset)


def code(node: ast.AST) -> str:
    start, end = span(node)
    return module_of(node).source.text[start:end]


def where(node: ast.AST) -> str:
    """A node's place, for a message."""
    source = module_of(node).source
    line, _, cell = source.position(span(node)[0])
    return f"{source.path.name}:cell {cell}:{line}" if cell else f"{source.path.name}:{line}"


def inside(node: ast.AST, kind: type[Node]) -> list[Node]:
    """The nodes of one type within `node`, itself included, in source order."""
    if isinstance(node, Def | ast.ClassDef):
        first = node.decorator_list[0].lineno if node.decorator_list else node.lineno
        return module_of(node).between(kind, first, node.end_lineno or first)
    return sorted((found for found in module_of(node).below(node) if isinstance(found, kind)), key=place)


def dotted(node: ast.AST) -> str | None:
    """`a.b.c`, for an expression that is no more than that."""
    if isinstance(node, ast.Attribute):
        base = dotted(node.value)
        return base and f"{base}.{node.attr}"
    return node.id if isinstance(node, ast.Name) else None


def last_name(node: ast.AST) -> str | None:
    if isinstance(node, ast.Attribute):
        return node.attr
    return node.id if isinstance(node, ast.Name) else None


def is_lookup(node: ast.AST) -> bool:
    """Whether evaluating `node` again, or elsewhere, can have no effect."""
    if isinstance(node, ast.Subscript):
        return is_lookup(node.value) and not inside(node.slice, ast.Call)
    return is_lookup(node.value) if isinstance(node, ast.Attribute) else isinstance(node, ast.Name)


def call_of(node: ast.AST) -> ast.Call | None:
    """The call that calls `node`."""
    above = parent(node)
    return above if isinstance(above, ast.Call) and above.func is node else None


def method_call_on(node: ast.AST, *names: str) -> ast.Call | None:
    """The call `node.name(...)`, if that is where `node` stands."""
    above = parent(node)
    return call_of(above) if isinstance(above, ast.Attribute) and above.attr in names else None


def literal(node: ast.AST | None) -> object:
    """The value of a literal, or `...` for anything else."""
    try:
        return ast.literal_eval(node) if isinstance(node, ast.expr) else ...
    except (ValueError, TypeError):
        return ...


def is_stored(node: ast.Name | ast.Attribute | ast.Subscript) -> bool:
    return isinstance(node.ctx, ast.Store)


def is_docstring(node: ast.Constant) -> bool:
    """Or any other string that stands alone, and so is a comment."""
    return isinstance(parent(node), ast.Expr)


def runs_whenever(node: ast.AST, statement: ast.stmt) -> bool:
    """Whether `node` is evaluated exactly once each time that `statement` runs."""
    optional = Comprehension | ast.Lambda | ast.IfExp | ast.BoolOp | ast.stmt
    return not any(isinstance(above, optional) for above in ancestors(node, statement))


def per_file(question: Question) -> Question:
    """Memoise a question, about a node, whose answer depends on that node's file alone."""
    return _memoised(question, attrgetter("home.memo"))


def per_project(question: Question) -> Question:
    """Memoise a question, about a node, whose answer may depend on other files."""
    return _memoised(question, attrgetter("home.index.memo"))


def _memoised(question: Question, memo_of: Callable[[ast.AST], dict[Any, Any]]) -> Question:
    @wraps(question)
    def ask(node: ast.AST, *arguments: object) -> object:
        memo, key = memo_of(node), (question, node, arguments)
        answer = memo.get(key, memo)
        if answer is memo:
            answer = memo[key] = question(node, *arguments)
        return answer

    return cast(Question, ask)
