"""The rules. Each is a file `<group>/<rule_name>.py`, found automatically, that has:

- a docstring, which is what `savemend explain` prints, with a summary as its first line;
- `check(module)`, which yields a `Fault` for each finding;
- `AT_LOAD`, if its faults make a load raise or go wrong.
"""

import ast
import importlib
import inspect
import pkgutil
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from types import ModuleType

from savemend.analysis.module import Module
from savemend.editing.editor import Editor
from savemend.errors import NoFix
from savemend.findings import AtLoad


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
    """Its file is imported only when it is needed: a group that is off costs nothing."""

    name: str
    group: str

    @cached_property
    def _module(self) -> ModuleType:
        return importlib.import_module(f"{__name__}.{self.group}.{self.name.replace('-', '_')}")

    def check(self, module: Module) -> Iterator[Fault]:
        yield from self._module.check(module)

    @property
    def at_load(self) -> AtLoad:
        return getattr(self._module, "AT_LOAD", AtLoad.NOTHING)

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
    places = (file.replace("_", "-").split(".")[-2:] for file in files)
    return {name: Rule(name, group) for group, name in places}
