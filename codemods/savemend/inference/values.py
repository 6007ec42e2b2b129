"""What an expression can evaluate to. An answer is a set of these, one for each possibility."""

from __future__ import annotations

import ast
from dataclasses import dataclass, field
from enum import Enum, auto
from pathlib import Path

from savemend.syntax import tree


class Kind(Enum):
    UNKNOWN = auto()
    OPEN = auto()  # a parameter that nothing in the project passes
    SYMBOLIC = auto()  # a Keras tensor, which stands for a place in a functional model
    SHAPE = auto()
    INTEGER = auto()


@dataclass(frozen=True)
class External:
    """Something imported from outside the project."""

    name: str  # canonical
    spelling: str = ""  # as imported, which tells `tf.keras` from `keras` and `tf_keras`


@dataclass(frozen=True)
class ProjectModule:
    location: Path


@dataclass(frozen=True)
class Class:
    node: ast.ClassDef


@dataclass(frozen=True)
class Instance:
    """An instance of one of the project's classes. With no `call`, it is a `self`, and may be of a subclass."""

    cls: ast.ClassDef
    call: ast.Call | None = None
    frame: Frame | None = None


@dataclass(frozen=True)
class Super:
    cls: ast.ClassDef
    instance: Instance


@dataclass(frozen=True)
class Closure:
    """A function, the frame that defined it, and the object that it is bound to."""

    node: tree.Function
    frame: Frame | None = None
    receiver: Instance | Class | None = None


@dataclass(frozen=True)
class Result:
    """What a call of something outside the project returned. `callee` is canonical, or empty if unknown."""

    callee: str
    call: ast.Call | None  # None when only an annotation says so
    frame: Frame | None = None


@dataclass(frozen=True)
class Written:
    """A literal, a container, a comprehension or an operation, as it is written."""

    node: ast.expr
    frame: Frame | None = None


@dataclass(frozen=True)
class Holding:
    """A container into which `element` was put after it was made."""

    element: ast.expr
    frame: Frame | None = None


@dataclass(frozen=True)
class Many:
    elements: Values


@dataclass(frozen=True)
class Row:
    parts: tuple[Values, ...]


@dataclass(frozen=True)
class Frame:
    """One call of a project function, from which its parameters take their values."""

    function: Closure
    call: ast.Call
    caller: Frame | None
    depth: int = field(compare=False)

    def __hash__(self) -> int:
        return hash((self.call, self.depth))


Value = Kind | External | ProjectModule | Class | Instance | Super | Closure | Result | Written | Holding | Many | Row
Values = frozenset[Value]

NOTHING: Values = frozenset()
UNKNOWN: Values = frozenset({Kind.UNKNOWN})


def only(value: Value) -> Values:
    return frozenset({value})


def is_none(value: Value) -> bool:
    return isinstance(value, Written) and isinstance(value.node, ast.Constant) and value.node.value is None
