"""Adds what a run saw to what the code shows."""

import ast

from savemend.catalog import frameworks
from savemend.evidence import lookup
from savemend.evidence.values import Seen, SeenClass
from savemend.inference.values import NOTHING, Instance, Kind, Many, Result, Value, Values, only
from savemend.project.index import Index
from savemend.syntax.tree import module_of

_KINDS = {"symbolic": Kind.SYMBOLIC, "int": Kind.INTEGER}


def informed(node: ast.expr, inferred: Values) -> Values:
    """What was seen takes the place of what couldn't be told."""
    seen = NOTHING.union(*[_values(each, module_of(node).index) for each in lookup.held_by(node)])
    if not seen:
        return inferred
    known = frozenset(value for value in inferred if not _is_vague(value))
    # The code says more of a value than a sighting does, such as which call made it.
    return known | (seen if known != inferred else seen & {Kind.SYMBOLIC})


def _is_vague(value: Value) -> bool:
    return value in (Kind.UNKNOWN, Kind.OPEN) or (
        isinstance(value, Result) and not frameworks.is_framework(value.callee)
    )


def _values(seen: Seen, index: Index) -> Values:
    if seen.kind in _KINDS:
        return only(_KINDS[seen.kind])
    if seen.made_by:
        return _instances(seen.made_by, index)
    items = NOTHING.union(*[_values(item, index) for item in seen.items])
    return only(Many(items)) if items and seen.kind in ("list", "tuple") else NOTHING


def _instances(made_by: SeenClass, index: Index) -> Values:
    if made_by.path is None:
        return only(Result(frameworks.canonical(made_by.public), None)) if made_by.public else NOTHING
    defined = (cls for module in index.modules([made_by.path]) for cls in module.all(ast.ClassDef))
    return frozenset(Instance(cls) for cls in defined if cls.name == made_by.name)
