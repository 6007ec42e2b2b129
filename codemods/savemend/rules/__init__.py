"""The rules. Each is a file `<family>/<rule_name>.py`, found automatically, that has:

- a docstring, which is what `savemend explain` prints, with a summary as its first line;
- `GROUP`, which is `tracking`, `reload` or `keras3`;
- `check(module)`, which yields a `Fault` for each finding;
- `AT_LOAD`, if its faults make a load raise or go wrong;
- `ONLY_IF_ASKED`, if working programs often have what it finds.

A file with a leading underscore is a helper of its family. Families never import each other.
"""

import ast
import importlib
import inspect
import pkgutil
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from functools import cache
from operator import attrgetter
from types import ModuleType

from savemend.editing.editor import Editor
from savemend.errors import NoFix
from savemend.syntax.module import Module


class AtLoad(Enum):
    """What a fault does to a load. An error hides the silent faults of the same model."""

    NOTHING = auto()
    RAISES = auto()  # and with the fix, older files load too
    FILE_RAISES = auto()  # only files written after the fix load
    WRONG = auto()  # with the fix, older files load right or are refused
    FILE_WRONG = auto()  # older files load wrong even with the fix

    @property
    def is_loud(self) -> bool:
        return self in (AtLoad.RAISES, AtLoad.FILE_RAISES)

    @property
    def is_silent(self) -> bool:
        return self in (AtLoad.WRONG, AtLoad.FILE_WRONG)


@dataclass(frozen=True)
class Fault:
    node: ast.AST
    message: str  # what will go wrong, and on which Keras
    by_hand: str  # the way out, if `fix` raises `NoFix`
    fix: Callable[[Editor], str]  # makes the edits, and says what they do
    involved: Sequence[ast.AST] = ()
    at_load: AtLoad | None = None  # where it isn't the rule's `AT_LOAD`


@dataclass(frozen=True)
class Rule:
    name: str
    _module: ModuleType

    @property
    def group(self) -> str:
        return str(self._module.GROUP)

    def check(self, module: Module) -> Iterator[Fault]:
        yield from self._module.check(module)

    @property
    def at_load(self) -> AtLoad:
        return getattr(self._module, "AT_LOAD", AtLoad.NOTHING)

    @property
    def is_only_if_asked(self) -> bool:
        return getattr(self._module, "ONLY_IF_ASKED", False)

    @property
    def explanation(self) -> str:
        return inspect.cleandoc(self._module.__doc__ or "")

    @property
    def summary(self) -> str:
        return self.explanation.partition("\n")[0]


def declined(name: str, reason: str) -> Callable[[Editor], str]:
    """The `fix` of a fault that never has one."""

    def fix(editor: Editor) -> str:
        raise NoFix(name, reason)

    return fix


def quoted(names: Iterable[str]) -> str:
    """Names for a message, as in "`a`, `b` and `c`"."""
    *first, last = (f"`{name}`" for name in names)
    return f"{', '.join(first)} and {last}" if first else last


@cache
def all_rules() -> dict[str, Rule]:
    files = (found.name for found in pkgutil.walk_packages(__path__, f"{__name__}.") if not found.ispkg)
    named = {file.rpartition(".")[2].replace("_", "-"): file for file in files if "._" not in file}
    rules = (Rule(name, importlib.import_module(file)) for name, file in named.items())
    return {rule.name: rule for rule in sorted(rules, key=attrgetter("group", "name"))}
