"""Where the project calls, or otherwise refers to, one of its functions."""

import ast
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from savemend.analysis import classes, inference, outline
from savemend.analysis.module import Module
from savemend.analysis.scopes import reads_of, scope_of
from savemend.analysis.tree import Def, call_of, is_stored, module_of, place
from savemend.analysis.values import Class, Closure

# A name that is everywhere says little, and following it would mean parsing everything.
_MAX_FILES = 12


class Site(NamedTuple):
    call: ast.Call
    bound: bool  # whether Python supplies the first parameter


class Calls(NamedTuple):
    sites: list[Site]
    complete: bool


def nearby_calls(function: Def) -> Calls:
    """The calls of `function`, only those in its own file if many files use its name."""
    module, cls = module_of(function), classes.class_defining(function)
    is_constructor = cls is not None and function.name == "__init__"
    words = outline.heirs(module.index, cls.name)[0] | {cls.name} if cls and is_constructor else {function.name}
    is_local = isinstance(scope_of(function), Def)
    paths = set() if is_local else {path for word in words for path in module.index.mentioning(word)}
    complete = len(paths) <= _MAX_FILES
    sites = []
    for node in _mentions(module, paths if complete else (), words | {function.name}):
        call = call_of(node)
        for value in inference.values_of(node) if call else ():
            if call and isinstance(value, Closure) and value.node is function:
                sites.append(Site(call, value.receiver is not None))
            elif call and isinstance(value, Class) and classes.find_method(value.node, "__init__") is function:
                sites.append(Site(call, True))
    return Calls(list(dict.fromkeys(sites)), complete)


def references(definition: Def | ast.ClassDef) -> list[ast.expr]:
    """Every expression in the project that can be `definition`."""
    if isinstance(scope_of(definition), Def):
        return list(reads_of(definition))
    module = module_of(definition)
    mentions = _mentions(module, module.index.mentioning(definition.name), {definition.name})
    return [
        node
        for node in mentions
        if any(isinstance(value, Closure | Class) and value.node is definition for value in inference.values_of(node))
    ]


def _mentions(home: Module, paths: Iterable[Path], words: set[str]) -> Iterator[ast.expr]:
    for module in (home, *home.index.modules(sorted(set(paths) - {home.path}))):
        renamed = {alias.asname for alias in module.all(ast.alias) if alias.asname and alias.name in words}
        found: list[ast.Name | ast.Attribute] = [name for word in words | renamed for name in module.names(word)]
        found += [attribute for word in words for attribute in module.attributes(word)]
        yield from sorted((node for node in found if not is_stored(node)), key=place)
