"""What ties a project to Keras 2: a library that has no Keras 3 release, or its own choice of tf-keras."""

import ast
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from savemend.catalog.keras_api import BUILT_ON_KERAS_2
from savemend.project import commands
from savemend.project.index import Index, per_run
from savemend.syntax.module import Module
from savemend.syntax.summary import Summary, of_unparsed
from savemend.syntax.tree import ancestors, inside, literal, parent, place

CHOICE = "TF_USE_LEGACY_KERAS"
_CHOOSES = re.compile(rf"""{CHOICE}[= ]+["']?(?:1|[Tt]rue)\b""")


class Anchor(NamedTuple):
    path: Path
    line: int
    what: str  # as in "tensorflow_hub.KerasLayer"


@per_run
def first(index: Index) -> Anchor | None:
    """The first thing that ties the code to Keras 2. A module's comes first, since it holds for every notebook."""
    by_magic = (path for path, command in commands.in_project(index) if _CHOOSES.search(command.text))
    paths = sorted(filter(index.is_tied_to, {*suspects(index), *by_magic}), key=lambda p: (p in index.notebooks, p))
    found = (Anchor(m.path, place(node)[0], what) for m in index.modules(paths) for node, what in in_module(m))
    return next(found, None)


@per_run
def suspects(index: Index) -> list[Path]:
    """By their summaries, the files that may have an anchor."""
    return [path for path in index.mentioning(CHOICE, *BUILT_ON_KERAS_2) if _may_tie(index.summary(path))]


def may_tie(unparsed: str) -> bool:
    """For code that has no tree to go by."""
    return _may_tie(of_unparsed(unparsed, ""))


def may_choose(index: Index, notebook: Path) -> bool:
    """Whether a notebook has any say in the target."""
    source = index.source(notebook)
    return _may_tie(index.summary(notebook)) or any(CHOICE in command.text for command in source.commands)


def in_module(module: Module) -> list[tuple[ast.AST, str]]:
    return sorted([*_imports(module), *_choices(module)], key=lambda found: place(found[0]))


def _may_tie(summary: Summary) -> bool:
    patterns = [BUILT_ON_KERAS_2[package] for package in {i.package for i in summary.imports} & BUILT_ON_KERAS_2.keys()]
    return CHOICE in summary.words or any(re.match(pattern, word) for pattern in patterns for word in summary.words)


def _imports(module: Module) -> Iterator[tuple[ast.AST, str]]:
    for alias in module.all(ast.alias):
        statement = parent(alias)
        if isinstance(statement, ast.ImportFrom) and statement.level:
            continue
        origin = statement.module if isinstance(statement, ast.ImportFrom) else None
        package, *rest = ".".join(filter(None, [origin, alias.name])).split(".")
        if package not in BUILT_ON_KERAS_2 or _is_optional(alias):
            continue
        if not BUILT_ON_KERAS_2[package]:
            yield alias, package
            continue
        bound = module.names(alias.asname or package) if not rest else []
        read = [above.attr for above in map(parent, bound) if isinstance(above, ast.Attribute)]
        if used := next((name for name in (*rest, *read) if re.fullmatch(BUILT_ON_KERAS_2[package], name)), None):
            yield alias, f"{package}.{used}"


def _is_optional(alias: ast.alias) -> bool:
    """Code that goes on without the library doesn't need it."""
    attempts = (above for above in ancestors(alias) if isinstance(above, ast.Try))
    return any(not inside(handler, ast.Raise) for attempt in attempts for handler in attempt.handlers)


def _choices(module: Module) -> Iterator[tuple[ast.AST, str]]:
    for command in module.source.commands:
        if _CHOOSES.search(command.text) and (statement := commands.statement_for(module, command)):
            yield statement, CHOICE
    for key in (node for node in module.all(ast.Constant) if node.value == CHOICE):
        match parent(key):
            case ast.Subscript(ctx=ast.Store()) as target:
                value = getattr(parent(target), "value", None)
            case ast.Call(func=ast.Attribute(attr="setdefault" | "putenv"), args=[_, given]):
                value = given
            case _:
                continue
        if str(literal(value)).lower() in ("1", "true"):
            yield key, CHOICE
