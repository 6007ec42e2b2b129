"""The rules. Each is a file `<group>/<rule_name>.py`, found automatically, that has:

- a docstring, which is what `savemend explain` prints, with a summary as its first line;
- `may_apply(index, path)`, a test on the text alone that is False only if the file can have no finding;
- `check(module)`, which yields a `Fault` for each finding.
"""

import ast
import importlib
import inspect
import pkgutil
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from savemend.analysis.index import Index
from savemend.analysis.module import Module
from savemend.editing.editor import Editor


@dataclass(frozen=True)
class Fault:
    node: ast.AST
    message: str  # what will go wrong, and on which Keras
    by_hand: str  # the way out, if `fix` raises `NoFix`
    fix: Callable[[Editor], str]  # makes the edits, and says what they do
    involved: Sequence[ast.AST] = ()


@dataclass(frozen=True)
class Rule:
    name: str
    group: str
    explanation: str
    may_apply: Callable[[Index, Path], bool]
    check: Callable[[Module], Iterator[Fault]]

    @property
    def summary(self) -> str:
        return self.explanation.partition("\n")[0]


def quoted(names: Iterable[str]) -> str:
    """Names for a message, as in "`a`, `b` and `c`"."""
    *first, last = (f"`{name}`" for name in names)
    return f"{', '.join(first)} and {last}" if first else last


@cache
def all_rules() -> dict[str, Rule]:
    rules = {}
    for found in pkgutil.walk_packages(__path__, f"{__name__}."):
        if not found.ispkg:
            module = importlib.import_module(found.name)
            group, name = found.name.replace("_", "-").split(".")[-2:]
            rules[name] = Rule(name, group, inspect.cleandoc(module.__doc__ or ""), module.may_apply, module.check)
    return rules
