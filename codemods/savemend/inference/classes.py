"""Classes: their bases and subclasses in any file, their methods, and what they do with `self`."""

import ast
from collections.abc import Iterable, Iterator
from pathlib import Path

from savemend import inference
from savemend.catalog import frameworks
from savemend.catalog.keras_api import RESERVED_ATTRIBUTES
from savemend.evidence import lookup
from savemend.inference.values import Class, External, Values
from savemend.project.class_graph import ClassGraph, class_graph
from savemend.syntax import signatures
from savemend.syntax.scopes import bindings_in, bindings_of, scope_of, scopes_around
from savemend.syntax.tree import (
    Def,
    Function,
    inside,
    is_stored,
    module_of,
    parent,
    per_file,
    per_project,
    place,
    statement_of,
)

_NEUTRAL_BASES = {External("builtins.object"), External("abc.ABC", "abc.ABC")}


def lineage(cls: ast.ClassDef) -> list[ast.ClassDef]:
    """`cls` and its bases in the project, in the order in which attributes are looked up."""
    memo, key = module_of(cls).index.memo, (lineage, cls)
    if key not in memo:
        memo[key] = [cls]  # what a class that inherits from itself sees
        above = [found for base in _bases(cls) if isinstance(base, Class) for found in lineage(base.node)]
        # A base that several share comes after all of them.
        memo[key] = [cls, *reversed(dict.fromkeys(found for found in reversed(above) if found is not cls))]
    result: list[ast.ClassDef] = memo[key]
    return result


def external_bases(cls: ast.ClassDef) -> set[External]:
    bases = {base for found in lineage(cls) for base in _bases(found) if isinstance(base, External)}
    if any(frameworks.is_layer_class(base.name) for base in bases):
        return bases
    seen = (each for each in module_of(cls).index.evidence.layer_classes if lookup.is_among(cls, [each]))
    return bases | {External(frameworks.canonical(each.public), each.public) for each in seen}


def is_layer(cls: ast.ClassDef) -> bool:
    """Whether `cls` is a Keras layer or model."""
    declared = module_of(cls).index.layer_bases
    return any(frameworks.is_layer_class(base.name) or base.spelling in declared for base in external_bases(cls))


def is_trackable(cls: ast.ClassDef) -> bool:
    """Whether TensorFlow saves what is assigned to the attributes of `cls`."""
    return is_layer(cls) or any(base.name == frameworks.MODULE for base in external_bases(cls))


@per_project
def is_mixed_into_layer(cls: ast.ClassDef) -> bool:
    paths = _graph(cls).mixing_files(cls.name)
    return bool(paths) and not external_bases(cls) - _NEUTRAL_BASES and any(map(is_layer, _subclasses_in(cls, paths)))


@per_project
def subclasses(cls: ast.ClassDef) -> list[ast.ClassDef]:
    return list(_subclasses_in(cls, _graph(cls).heir_files(cls.name)))


@per_project
def has_subclass(cls: ast.ClassDef) -> bool:
    """It stops at the first, and looks in the class's own file before any other."""
    paths, home = _graph(cls).heir_files(cls.name), {module_of(cls).path}
    return any(_subclasses_in(cls, paths & home)) or any(_subclasses_in(cls, paths - home))


@per_project
def subclasses_mentioning(cls: ast.ClassDef, word: str) -> list[ast.ClassDef]:
    """A common base has too many subclasses to parse them all."""
    paths = _graph(cls).heir_files(cls.name).intersection(module_of(cls).index.mentioning(word))
    return list(_subclasses_in(cls, paths, word))


def _subclasses_in(cls: ast.ClassDef, paths: Iterable[Path], word: str = "") -> Iterator[ast.ClassDef]:
    names = _graph(cls).heirs(cls.name)
    for module in module_of(cls).index.modules(sorted(paths)):
        named = (c for c in module.all(ast.ClassDef) if c.name in names and c is not cls)
        yield from (c for c in named if (not word or _mentions(c, word)) and cls in lineage(c))


def _mentions(cls: ast.ClassDef, word: str) -> bool:
    """Whether the class defines a member of this name, or uses an attribute of it."""
    lines = range(cls.lineno, (cls.end_lineno or 0) + 1)
    return any(use.lineno in lines for use in module_of(cls).attributes(word)) or bool(bindings_in(cls, word))


def _graph(cls: ast.ClassDef) -> ClassGraph:
    return class_graph(module_of(cls).index)


@per_project
def family_mentioning(cls: ast.ClassDef, word: str) -> list[ast.ClassDef]:
    """At least those of `family(cls)` that have `word` in them."""
    graph, index = _graph(cls), module_of(cls).index
    members = [*lineage(cls), *subclasses_mentioning(cls, word)]
    names = graph.in_laws(cls.name)
    for module in index.modules(sorted(graph.defining(names).intersection(index.mentioning(word)))):
        for mixin in (c for c in module.all(ast.ClassDef) if c.name in names and _mentions(c, word)):
            heirs = _subclasses_in(cls, graph.heir_files(cls.name) & graph.heir_files(mixin.name))
            members += [mixin] if any(mixin in lineage(heir) for heir in heirs) else []
    return list(dict.fromkeys(members))


def family(cls: ast.ClassDef) -> list[ast.ClassDef]:
    """Every class whose methods can run on an instance of `cls`."""
    return list(dict.fromkeys(found for member in (cls, *subclasses(cls)) for found in lineage(member)))


def methods(cls: ast.ClassDef) -> list[Def]:
    return [statement for statement in cls.body if isinstance(statement, Def)]


def own_method(cls: ast.ClassDef, name: str) -> Def | None:
    return next((binding for binding in reversed(bindings_in(cls, name)) if isinstance(binding, Def)), None)


def find_method(cls: ast.ClassDef, name: str) -> Def | None:
    return next(filter(None, (own_method(found, name) for found in lineage(cls))), None)


def forward_method(cls: ast.ClassDef) -> Def | None:
    """The method that runs when an instance is called."""
    return find_method(cls, "__call__") or (find_method(cls, "call") if is_layer(cls) else None)


def class_defining(function: Function) -> ast.ClassDef | None:
    scope = scope_of(function)
    return scope if isinstance(scope, ast.ClassDef) and isinstance(function, Def) else None


def method_around(node: ast.AST) -> Def | None:
    return next((scope for scope in scopes_around(node) if isinstance(scope, Def) and class_defining(scope)), None)


def class_around(node: ast.AST) -> ast.ClassDef | None:
    method = method_around(node)
    return class_defining(method) if method else None


def receiver_of(function: Function) -> ast.arg | None:
    """The parameter that a method calls `self` or `cls`."""
    if class_defining(function) and "staticmethod" not in signatures.decorators(function):
        return next(iter(signatures.positional(function)), None)
    return None


def self_name(method: Def) -> str | None:
    receiver = None if "classmethod" in signatures.decorators(method) else receiver_of(method)
    return receiver.arg if receiver else None


def is_self(node: ast.AST) -> bool:
    method = isinstance(node, ast.Name) and method_around(node)
    if not method or not isinstance(node, ast.Name) or node.id != self_name(method):
        return False
    return bindings_of(node) == [receiver_of(method)]


def is_self_attribute(node: ast.AST) -> bool:
    return isinstance(node, ast.Attribute) and is_self(node.value)


def self_attributes(cls: ast.ClassDef, name: str) -> list[ast.Attribute]:
    """Each `self.name` in the methods of `cls`, read or written."""
    return _self_attributes(module_of(cls).tree, name).get(cls, [])


@per_file
def foreign_attributes(tree: ast.Module, name: str) -> list[ast.Attribute]:
    """Each `something.name` in a file, other than `self.name`."""
    return [attribute for attribute in module_of(tree).attributes(name) if not is_self(attribute.value)]


def references(cls: ast.ClassDef, name: str) -> list[ast.Attribute]:
    """Each `self.name` in the family of `cls`."""
    return [reference for member in family_mentioning(cls, name) for reference in self_attributes(member, name)]


def has_attribute(cls: ast.ClassDef, name: str) -> bool:
    """Whether Keras or the family of `cls` uses this attribute name."""
    users = (c for c in family_mentioning(cls, name) if bindings_in(c, name) or self_attributes(c, name))
    return name in RESERVED_ATTRIBUTES or any(users)


def super_calls(method: Def) -> list[ast.Call]:
    """Where `method` calls a base's method of the same name, through `super()` or the base's name."""

    def calls_base(call: ast.Call) -> bool:
        if not (isinstance(call.func, ast.Attribute) and call.func.attr == method.name):
            return False
        return inference.callee(call.func.value) == "builtins.super" or any(map(is_self, call.args[:1]))

    return list(filter(calls_base, inside(method, ast.Call)))


def precedes_super_init(node: ast.AST) -> bool:
    method = method_around(node)
    calls = super_calls(method) if method and method.name == "__init__" else []
    return bool(calls) and place(statement_of(node)) <= place(statement_of(calls[0]))


@per_file
def _self_attributes(tree: ast.Module, name: str) -> dict[ast.ClassDef | None, list[ast.Attribute]]:
    found: dict[ast.ClassDef | None, list[ast.Attribute]] = {}
    for attribute in module_of(tree).attributes(name):
        statement = parent(attribute)
        is_bare = isinstance(statement, ast.AnnAssign) and statement.value is None and is_stored(attribute)
        if is_self(attribute.value) and not is_bare:
            found.setdefault(class_around(attribute), []).append(attribute)
    return found


def _bases(cls: ast.ClassDef) -> list[Class | External]:
    def ordered(values: Values) -> list[Class | External]:
        found = [value for value in values if isinstance(value, Class | External)]
        return sorted(found, key=lambda v: (v.name, 0) if isinstance(v, External) else (v.node.name, v.node.lineno))

    written = [base.value if isinstance(base, ast.Subscript) else base for base in cls.bases]
    return [found for base in written for found in ordered(inference.values_of(base))]
