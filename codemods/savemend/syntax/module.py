"""One parsed file. Every node knows its parent, so a node alone is enough to ask a question."""

from __future__ import annotations

import ast
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Hashable
from functools import cached_property
from operator import attrgetter
from typing import TYPE_CHECKING, Any, TypeVar

from savemend.errors import Unreadable
from savemend.sources import syntax
from savemend.sources.source import Source

if TYPE_CHECKING:
    from savemend.project.index import Index

Node = TypeVar("Node", bound=ast.AST)
# The parser shares one instance of each context and operator, so these can't know their parent.
_SHARED_FIELDS = frozenset({"ctx", "op", "ops", "type_comment", "kind", "id", "attr", "arg"})
_PLACE = attrgetter("lineno", "col_offset")
_CHILD_FIELDS: dict[type, tuple[str, ...]] = {ast.Constant: ()}


def parse(source: Source) -> ast.Module:
    try:
        return syntax.parse(source.text)
    except SyntaxError as error:
        raise Unreadable(syntax.describe(error, source.text)) from None


class Module:
    def __init__(self, source: Source, index: Index) -> None:
        self.source = source
        self.index = index
        self.path = source.path
        self.tree = parse(source)
        self.memo: dict[Hashable, Any] = {}
        self._by_type: dict[type, list[Any]] = defaultdict(list)
        self._sorted: dict[type, list[Any]] = {}
        self._link()

    def all(self, kind: type[Node]) -> list[Node]:
        """Every node of exactly this type, outer ones first."""
        return self._by_type[kind]

    def between(self, kind: type[Node], first: int, last: int) -> list[Node]:
        """The nodes of this type that start on these lines, in source order."""
        if kind not in self._sorted:
            self._sorted[kind] = sorted(self.all(kind), key=_PLACE)
        nodes, line = self._sorted[kind], attrgetter("lineno")
        return nodes[bisect_left(nodes, first, key=line) : bisect_right(nodes, last, key=line)]

    @staticmethod
    def below(node: ast.AST) -> list[ast.AST]:
        """`node` and all that it holds, several times faster than `ast.walk`."""
        found = [node]
        for each in found:
            for field in _CHILD_FIELDS[type(each)]:
                child = getattr(each, field)
                if type(child) is list:
                    found += [item for item in child if isinstance(item, ast.AST)]
                elif isinstance(child, ast.AST):
                    found.append(child)
        return found

    def names(self, name: str) -> list[ast.Name]:
        return _in_order(self._names.get(name, []))

    def attributes(self, name: str) -> list[ast.Attribute]:
        return _in_order(self._attributes.get(name, []))

    def offset(self, line: int, column: int) -> int:
        """The place in the text of an `ast` position, whose column counts UTF-8 bytes."""
        start = self.source.line_starts[line - 1]
        head = self.source.text[start : start + column]
        return start + (column if head.isascii() else len(head.encode()[:column].decode()))

    def release(self) -> None:
        """Undo the links between nodes, so that the tree is freed without the garbage collector."""
        for nodes in self._by_type.values():
            for node in nodes:
                node.__dict__.clear()
        vars(self).clear()

    @cached_property
    def _names(self) -> dict[str, list[ast.Name]]:
        return _grouped(self.all(ast.Name), "id")

    @cached_property
    def _attributes(self) -> dict[str, list[ast.Attribute]]:
        return _grouped(self.all(ast.Attribute), "attr")

    def _link(self) -> None:
        # The hottest loop of a run, hence no `ast.walk`.
        by_type, base = self._by_type, ast.AST
        level: list[Any] = [self.tree]
        level[0].parent = None
        for _ in range(syntax.MAX_NESTING):
            below = []
            for node in level:
                node.home = self
                kind = type(node)
                by_type[kind].append(node)
                fields = _CHILD_FIELDS.get(kind)
                if fields is None:
                    fields = _CHILD_FIELDS[kind] = tuple(f for f in kind._fields if f not in _SHARED_FIELDS)
                for field in fields:
                    child = getattr(node, field)
                    if type(child) is list:
                        for item in child:
                            if isinstance(item, base):
                                item.parent = node  # type: ignore[attr-defined]
                                below.append(item)
                    elif isinstance(child, base):
                        child.parent = node  # type: ignore[attr-defined]
                        below.append(child)
            if not below:
                return
            level = below
        raise Unreadable(f"its code is {syntax.TOO_DEEP}")


def _grouped(nodes: list[Node], field: str) -> dict[str, list[Node]]:
    groups: dict[str, list[Any]] = defaultdict(list)
    for node in nodes:
        groups[getattr(node, field)].append(node)
    return groups


def _in_order(nodes: list[Node]) -> list[Node]:
    nodes.sort(key=_PLACE)
    return nodes
