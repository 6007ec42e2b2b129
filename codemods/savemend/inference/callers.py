"""Where the project calls, or otherwise refers to, one of its functions."""

import ast
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from savemend import inference
from savemend.inference import classes, uses
from savemend.inference.values import Class, Closure
from savemend.project.class_graph import class_graph
from savemend.syntax.module import Module
from savemend.syntax.scopes import reads_of, scope_of
from savemend.syntax.tree import Def, call_of, dotted, is_stored, module_of, per_project, place

# A name that is everywhere says little, and following it would mean parsing everything.
_MAX_FILES = 12


class Site(NamedTuple):
    call: ast.Call
    bound: bool  # whether Python supplies the first parameter


class Calls(NamedTuple):
    sites: list[Site]
    complete: bool


@per_project
def nearby_calls(function: Def) -> Calls:
    """The calls of `function`, only those in its own file if many files use its name."""
    module, cls = module_of(function), classes.class_defining(function)
    is_constructor = cls is not None and function.name == "__init__"
    words = class_graph(module.index).heirs(cls.name) | {cls.name} if cls and is_constructor else {function.name}
    paths, complete = _files_using(function, words)
    sites = []
    for node in _mentions(module, paths, words | {function.name}):
        is_foreign = is_constructor and module_of(node) is not module and _is_for_another_family(node, words)
        call = None if is_foreign else call_of(node)
        for value in inference.values_of(node) if call else ():
            if call and isinstance(value, Closure) and value.node is function:
                sites.append(Site(call, value.receiver is not None))
            elif call and isinstance(value, Class) and classes.find_method(value.node, "__init__") is function:
                sites.append(Site(call, True))
    return Calls(list(dict.fromkeys(sites)), complete)


def indirect_calls(function: Def) -> list[Site]:
    """The calls of a function that is returned, or put in a list, first."""
    memo, key = module_of(function).index.memo, (indirect_calls, function)
    if key not in memo:
        memo[key] = []  # what the question sees while it is being answered
        ends = (use.node for use in uses.follow_binding(function) if use.role is uses.Role.USED and not use.nesting)
        memo[key] = [Site(call, False) for call in map(call_of, ends) if call]
    sites: list[Site] = memo[key]
    return sites


class References(NamedTuple):
    nodes: list[ast.expr]
    complete: bool


def references(definition: Def | ast.ClassDef) -> References:
    """The expressions that can be `definition`, only those in its own file if many files use its name."""
    if isinstance(scope_of(definition), Def):
        return References(list(reads_of(definition)), True)
    paths, complete = _files_using(definition, {definition.name})
    mentions = _mentions(module_of(definition), paths, {definition.name})
    found = [n for n in mentions if any(getattr(v, "node", None) is definition for v in inference.values_of(n))]
    return References(found, complete)


def calls_by_name(cls: ast.ClassDef) -> References:
    """The calls that make an instance under the class's name."""
    paths, complete = _files_using(cls, {cls.name})
    home = module_of(cls)
    if not (complete or home.index.presumes_saves):
        paths = set(home.index.reading(cls.name))  # or a much used class would count as never made
    mentions = filter(call_of, _mentions(home, paths, {cls.name}))
    return References([name for name in mentions if Class(cls) in inference.values_of(name)], complete)


def _files_using(definition: Def | ast.ClassDef, words: set[str]) -> tuple[set[Path], bool]:
    index = module_of(definition).index
    if isinstance(scope_of(definition), Def):
        return set(), True
    paths = set(index.reading(*sorted(words))) if len(words) <= _MAX_FILES else None
    if paths and len(paths) > _MAX_FILES and isinstance(scope_of(definition), ast.Module):
        # Other files have to import it, by its module's name or its package's.
        home = module_of(definition).path
        paths = {path for path in paths if not index.summary(path).words.isdisjoint((home.stem, home.parent.name))}
    return (paths, True) if paths is not None and len(paths) <= _MAX_FILES else (set(), False)


def _is_for_another_family(node: ast.expr, family: set[str]) -> bool:
    """Whether `node` is the `super().__init__` of some other class, whose bases then need not be parsed."""
    receiver, cls = getattr(node, "value", None), classes.class_around(node)
    is_bare_super = isinstance(receiver, ast.Call) and dotted(receiver.func) == "super" and not receiver.args
    return is_bare_super and cls is not None and cls.name not in family


def _mentions(home: Module, paths: Iterable[Path], words: set[str]) -> Iterator[ast.expr]:
    for module in (home, *home.index.modules(sorted(set(paths) - {home.path}))):
        renamed = {alias.asname for alias in module.all(ast.alias) if alias.asname and alias.name in words}
        found: list[ast.Name | ast.Attribute] = [name for word in words | renamed for name in module.names(word)]
        found += [attribute for word in words for attribute in module.attributes(word)]
        yield from sorted((node for node in found if not is_stored(node)), key=place)
