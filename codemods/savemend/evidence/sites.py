"""Names a piece of code by its text, so that the name outlives changes elsewhere and dies with a change to the code."""

import ast
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

from savemend.syntax.module import Module
from savemend.syntax.tree import Def, ancestors, module_of, parent, per_file, place


class Site(NamedTuple):
    path: Path
    scope: str  # as in `Model.call`
    kind: str  # the class of its node
    code: str
    number: int  # among those of the scope with the same code
    alike: int  # how many those are


def site_of(node: ast.AST) -> Site:
    module, kind, scope = module_of(node), type(node).__name__, _scope(node)
    code = ast.unparse(node)
    alike = _by_code(module.tree, kind, scope)[code]
    return Site(module.path, scope, kind, code, alike.index(node), len(alike))


def node_at(module: Module, site: Site) -> ast.AST | None:
    alike = _by_code(module.tree, site.kind, site.scope).get(site.code, []) if site.path == module.path else []
    return alike[site.number] if len(alike) == site.alike else None


def running(module: Module, line: int, end: tuple[int, int] | None, column: int | None) -> ast.AST | None:
    """The expression that ends at `end`. Where Python gave only a line, the largest one on it, or its statement."""
    statements: list[ast.stmt] = [node for node in module.below(module.tree) if isinstance(node, ast.stmt)]
    around = [each for each in statements if each.lineno <= line <= (each.end_lineno or 0)]
    if not around:
        return None
    statement = max(around, key=place)
    parts = [node for node in module.below(statement) if isinstance(node, ast.expr)]
    parts = [node for node in parts if node.lineno <= line <= (node.end_lineno or 0)]
    ending = [node for node in parts if (node.end_lineno, node.end_col_offset) == end]
    exact = (node for node in ending if place(node) == (line, column))
    # Python starts a call of a method at the method's name, if that is on a later line.
    methods = (node for node in ending if isinstance(node, ast.Call | ast.Attribute) and node.lineno < line)
    read = (node for node in parts if not isinstance(getattr(node, "ctx", None), ast.Store))
    outermost = (node for node in read if not isinstance(parent(node), ast.expr))
    return next(exact, None) or next(methods, None) or next(outermost, statement)


def _scope(node: ast.AST) -> str:
    return ".".join(reversed([above.name for above in ancestors(node) if isinstance(above, Def | ast.ClassDef)]))


@per_file
def _by_code(tree: ast.Module, kind: str, scope: str) -> dict[str, list[ast.AST]]:
    found = defaultdict(list)
    for node in _by_scope(tree, kind).get(scope, ()):
        found[ast.unparse(node)].append(node)
    return found


@per_file
def _by_scope(tree: ast.Module, kind: str) -> dict[str, list[ast.AST]]:
    found = defaultdict(list)
    for node in sorted(module_of(tree).all(getattr(ast, kind)), key=place):
        found[_scope(node)].append(node)
    return found
