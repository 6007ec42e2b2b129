"""When a layer's method runs: while the layer is made, while it is built, or later."""

import ast
from typing import NamedTuple

from savemend import inference
from savemend.inference import classes
from savemend.inference.values import Class, Super
from savemend.syntax.tree import Def, inside, module_of, per_project

CONSTRUCTION = frozenset({"__init__", "build"})
_ENTRY_POINTS = CONSTRUCTION | {"call", "__call__"}


class Entry(NamedTuple):
    """A way into a method: the outermost method, and the place in it that leads there."""

    method: Def
    site: ast.AST


def entries(node: ast.AST) -> list[Entry]:
    found: list[Entry] = []
    pending, seen, cls = [node], set(), classes.class_around(node)
    while pending:
        site = pending.pop()
        method = classes.method_around(site)
        if method is None or cls is None:
            continue
        users = [] if method.name in _ENTRY_POINTS else users_of(method, cls)
        if not users:
            found.append(Entry(method, site))
        elif method not in seen:
            seen.add(method)
            pending += users
    return found


@per_project
def users_of(method: Def, cls: ast.ClassDef) -> list[ast.Attribute]:
    """Where the methods of the family of `cls` refer to `method`, through `self` or a class."""
    members = classes.family_mentioning(cls, method.name)
    mentions = (found for member in members for found in module_of(member).attributes(method.name))
    owned = (found for found in dict.fromkeys(mentions) if classes.class_around(found) in members)
    return [found for found in owned if classes.is_self(found.value) or _is_class_or_super(found.value)]


def _is_class_or_super(node: ast.expr) -> bool:
    return any(isinstance(value, Class | Super) for value in inference.values_of(node))


def during_construction(node: ast.AST) -> bool:
    """Whether `node` runs only from `__init__` or `build`."""
    found = entries(node)
    return bool(found) and all(entry.method.name in CONSTRUCTION for entry in found)


def is_in_call(node: ast.AST) -> bool:
    """Whether `node` stands in `call` itself. What `call` reaches through helpers may be for eager use only."""
    return getattr(classes.method_around(node), "name", None) == "call"


def before_super_init(node: ast.AST) -> bool:
    return any(classes.precedes_super_init(entry.site) for entry in entries(node))


def marks_built(build: Def) -> bool:
    return any(use.attr == "built" for use in inside(build, ast.Attribute)) or bool(classes.super_calls(build))
