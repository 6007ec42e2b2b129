"""Finds the evidence about a piece of code."""

import ast
import re
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, NamedTuple

from savemend.evidence.sites import node_at
from savemend.evidence.values import EarlyUse, Failure, Seen, SeenClass
from savemend.syntax.module import Module
from savemend.syntax.tree import dotted, inside, literal, module_of, per_project, statement_of

if TYPE_CHECKING:
    from savemend.project.index import Index


class Hit(NamedTuple):
    """A failure, at code that was running when it came."""

    failure: Failure
    node: ast.AST
    depth: int  # 0 for the project's innermost frame

    @property
    def calls(self) -> list[ast.Call]:
        """The call that raised or, where only its line is known, each that it may be, the outermost first."""
        return inside(self.node, ast.Call)


def failures_in(module: Module, symptom: str = "") -> Iterator[Hit]:
    """Those whose message has this pattern."""
    for failure in module.index.evidence.failures:
        for depth, spot in enumerate(failure.spots if re.search(symptom, failure.message) else ()):
            if node := node_at(module, spot.site):
                yield Hit(failure, node, depth)


def inner_hit(hit: Hit) -> Hit | None:
    """The same failure, in the function that this code had called."""
    site = hit.failure.spots[hit.depth - 1].site
    nodes = (node_at(module, site) for module in module_of(hit.node).index.modules([site.path]))
    return next((Hit(hit.failure, node, hit.depth - 1) for node in nodes if node), None)


def has_failure(index: "Index", symptom: str = "") -> bool:
    return any(re.search(symptom, failure.message) for failure in index.evidence.failures)


def attempt(index: "Index") -> int:
    """How many fixes for the latest failure have been tried in vain."""
    return max((failure.attempt for failure in index.evidence.failures), default=0)


def early_uses_in(module: Module) -> Iterator[tuple[ast.AST, EarlyUse]]:
    return ((node, use) for use in module.index.evidence.early_uses if (node := node_at(module, use.site)))


def held_by(node: ast.expr) -> list[Seen]:
    """What a name, an attribute or an item of one was seen to hold, at this very place."""
    evidence = module_of(node).index.evidence
    if not (evidence.spots or evidence.failures):
        return []
    if isinstance(node, ast.Subscript) and not isinstance(node.slice, ast.Slice):
        position, holders = literal(node.slice), [each for each in held_by(node.value) if each.items]
        is_known = isinstance(position, int) and all(0 <= position < len(each.items) for each in holders)
        chosen = slice(position, position + 1) if isinstance(position, int) and is_known else slice(None)
        return [item for each in holders for item in each.items[chosen]]
    return _held(module_of(node).tree).get(node, [])


def is_among(cls: ast.ClassDef, seen: Iterable[SeenClass]) -> bool:
    return any(each.name == cls.name and each.path == module_of(cls).path for each in seen)


@per_project
def _held(tree: ast.Module) -> dict[ast.expr, list[Seen]]:
    module, found = module_of(tree), dict[ast.expr, list[Seen]]()
    evidence = module.index.evidence
    for site, values in (*evidence.spots, *(spot for failure in evidence.failures for spot in failure.spots)):
        node = node_at(module, site)
        if node is None or not values:
            continue
        # The body of a loop or a condition has had its own values since.
        around = node if hasattr(statement_of(node), "body") else statement_of(node)
        reads: list[ast.Name | ast.Attribute] = [*inside(around, ast.Name), *inside(around, ast.Attribute)]
        for read in reads:
            if isinstance(read.ctx, ast.Load) and (seen := values.get(dotted(read) or "")):
                found.setdefault(read, []).append(seen)
    return found
