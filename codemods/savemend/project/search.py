"""Finds syntax anywhere in a project. Only the files whose summaries allow for it are parsed, and only as needed."""

import ast
from collections import defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path

from savemend.project.index import Index, per_run
from savemend.project.reach import closure
from savemend.syntax.module import Module
from savemend.syntax.tree import call_of, is_docstring, is_stored, place


def modules(index: Index, *words: str) -> Iterator[Module]:
    """Those that have any of these words."""
    return index.modules(index.mentioning(*words))


def attributes(index: Index, name: str) -> Iterator[ast.Attribute]:
    """Each `something.name`."""
    return (node for module in index.modules(index.accessing(name)) for node in module.attributes(name))


def stores(index: Index, name: str) -> Iterator[ast.Attribute]:
    """Each `something.name = value`."""
    return filter(is_stored, attributes(index, name))


def calls(index: Index, *names: str) -> Iterator[ast.Call]:
    """Those of any function or method of these names, or of an alias."""
    words = {word for name in names for word in shared_spellings(index, name)}
    return (call for module in index.modules(index.reading(*words)) for call in calls_in(module, *names))


def calls_in(module: Module, *names: str) -> list[ast.Call]:
    aliases = module.index.summary(module.path).aliases
    shared = (word for name in names for word in shared_spellings(module.index, name))
    words = closure(shared, lambda word: (alias.new for alias in aliases if alias.old == word))
    mentions = (node for word in words for node in (*module.names(word), *module.attributes(word)))
    return sorted(filter(None, map(call_of, mentions)), key=place)


def keywords(index: Index, name: str) -> Iterator[ast.keyword]:
    """Each `name=value` in a call."""
    return (node for module in modules(index, name) for node in module.all(ast.keyword) if node.arg == name)


def functions(index: Index, name: str) -> Iterator[ast.FunctionDef]:
    return (node for module in modules(index, name) for node in module.all(ast.FunctionDef) if node.name == name)


def strings(index: Index, wanted: str | Callable[[str], object]) -> Iterator[ast.Constant]:
    """The strings that are `wanted`, or that it accepts. The fixed parts of an f-string count, and docstrings don't."""
    is_wanted = wanted.__eq__ if isinstance(wanted, str) else wanted
    found = (node for module in index.modules(index.quoting(wanted)) for node in module.all(ast.Constant))
    return (node for node in found if isinstance(node.value, str) and is_wanted(node.value) and not is_docstring(node))


@per_run
def importing(index: Index, package: str) -> list[Path]:
    """The files that import this top-level package, or from it."""
    return [path for path in index.mentioning(package) if package in {i.package for i in index.summary(path).imports}]


@per_run
def shared_spellings(index: Index, word: str) -> set[str]:
    """`word`, and the other names under which any file may import it."""
    return closure([word], lambda each: _shared_aliases(index).get(each, ()))


@per_run
def _shared_aliases(index: Index) -> dict[str, set[str]]:
    found = defaultdict(set)
    for alias in (alias for summary in index.summaries.values() for alias in summary.aliases if alias.is_shared):
        found[alias.old].add(alias.new)
    return found
