"""What one file names, imports and defines: all that the index keeps of a file whose tree it has dropped."""

import ast
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence, Set
from dataclasses import dataclass
from typing import Any, NamedTuple

from savemend.sources import syntax

# Fields that hold no node worth a visit.
_LEAVES = frozenset({"ctx", "op", "ops", "type_comment", "kind", "id", "attr", "arg", "name", "asname", "level"})
_CHILDREN: dict[type, tuple[str, ...]] = {ast.Constant: (), str: (), type(None): ()}
_IMPORT_STATEMENT = re.compile(r"(?:from[ \t]+(\S.*?)[ \t]+)?\bimport\b[ \t]*(\([^)]*|(?:.*\\\n)*[^#;\n]*)")


class Import(NamedTuple):
    name: str  # `a.b.c` for `from a.b import c`, with the dots of a relative import
    line: int
    is_certain: bool  # whether it stands at the top level, under no condition

    @property
    def package(self) -> str:
        """Empty for a relative import."""
        return self.name.partition(".")[0]

    @property
    def words(self) -> list[str]:
        return self.name.split(".")


class Alias(NamedTuple):
    """`new = old`, or an import of `old` as `new`. Of a dotted name, only the last word counts."""

    new: str
    old: str
    is_shared: bool  # whether other files can import it, or a class extends it


class Declared(NamedTuple):
    """A class, with the words among its bases."""

    name: str
    bases: tuple[str, ...]


@dataclass(frozen=True)
class Summary:
    words: Set[str]  # every identifier, and every string that could be one
    read: Set[str]  # the names and attributes that it reads, or imports under another name
    attributes: Set[str]
    changed: Set[str]  # the attributes that it assigns or adds to, other than through `self`
    strings: Set[str]  # without docstrings
    imports: Sequence[Import]
    aliases: Sequence[Alias] = ()
    classes: Sequence[Declared] = ()
    fault: str = ""  # why it can't be parsed


def summarise(text: str) -> Summary:
    try:
        tree = syntax.parse(text)
    except SyntaxError as error:
        return of_unparsed(text, syntax.describe(error, text))
    nodes = _by_type(tree)
    docstrings = {statement.value for statement in nodes[ast.Expr]}
    strings = {node.value for node in nodes[ast.Constant] if type(node.value) is str and node not in docstrings}
    imports = [each for statement in nodes[ast.Import] + nodes[ast.ImportFrom] for each in _imports(statement)]
    classes = [Declared(cls.name, tuple(w for base in cls.bases for w in _meant(base))) for cls in nodes[ast.ClassDef]]
    aliases = list(_aliases(nodes, tree, {base for cls in classes for base in cls.bases}))
    attributes = {node.attr for node in nodes[ast.Attribute]}
    read = {node.id for node in nodes[ast.Name] if type(node.ctx) is ast.Load}
    read.update(node.attr for node in nodes[ast.Attribute] if type(node.ctx) is ast.Load)
    read.update(alias.old for alias in aliases)
    words = attributes.union(filter(str.isidentifier, strings), (node.id for node in nodes[ast.Name]))
    words.update(node.name for kind in (ast.ClassDef, ast.FunctionDef, ast.AsyncFunctionDef) for node in nodes[kind])
    words.update(node.arg for kind in (ast.arg, ast.keyword) for node in nodes[kind] if node.arg)
    words.update((alias.new for alias in aliases), *(each.words for each in imports))
    return Summary(words, read, attributes, _changed(nodes[ast.Attribute]), strings, imports, aliases, classes)


def of_unparsed(text: str, fault: str) -> Summary:
    """With no tree to go by, any word may be any name, and may name a module if its statement imports."""
    imports: list[Import] = []
    for origin, names in _IMPORT_STATEMENT.findall(text):
        dotted = (".".join(re.findall(r"\w+", f"{origin} {name}")) for name in names.split(","))
        imports += (Import("." * origin.startswith(".") + name, 0, False) for name in dotted)
    words = set(re.findall(r"\w+", text))
    return Summary(words, words, words, words, {text}, imports, fault=fault)


def _changed(attributes: list[ast.Attribute]) -> set[str]:
    found = [each for each in attributes if type(each.ctx) is not ast.Load]
    found += [e.value for e in attributes if e.attr in ("append", "extend") and isinstance(e.value, ast.Attribute)]
    return {each.attr for each in found if getattr(each.value, "id", None) != "self"}


def _by_type(tree: ast.Module) -> dict[type, list[Any]]:
    # This visits every node of a project, and `ast.walk` takes three times as long.
    found: dict[type, list[Any]] = defaultdict(list)
    pending: list[Any] = [tree]
    for node in pending:
        kind = type(node)
        found[kind].append(node)
        fields = _CHILDREN.get(kind)
        if fields is None:
            fields = _CHILDREN[kind] = tuple(f for f in getattr(kind, "_fields", ()) if f not in _LEAVES)
        for field in fields:
            child = getattr(node, field)
            if type(child) is list:
                pending += child
            elif child is not None:
                pending.append(child)
    return found


def _imports(statement: ast.Import | ast.ImportFrom) -> Iterator[Import]:
    origin = ""
    if isinstance(statement, ast.ImportFrom):
        origin = "." * statement.level + (f"{statement.module}." if statement.module else "")
    return (Import(origin + alias.name, statement.lineno, statement.col_offset == 0) for alias in statement.names)


def _aliases(nodes: dict[type, list[Any]], tree: ast.Module, bases: set[str]) -> Iterator[Alias]:
    yield from (Alias(a.asname, a.name.rpartition(".")[2], True) for a in nodes[ast.alias] if a.asname)
    top_level = set(_top_level(tree))
    for statement in nodes[ast.Assign] + nodes[ast.AnnAssign]:
        targets = statement.targets if isinstance(statement, ast.Assign) else [statement.target]
        for new in (target.id for target in targets if isinstance(target, ast.Name)):
            if new in bases or not isinstance(statement.value, ast.Call | ast.Subscript):
                is_shared = new in bases or statement in top_level
                yield from (Alias(new, old, is_shared) for old in _meant(statement.value) if old != new)


def _top_level(holder: ast.AST) -> Iterator[ast.AST]:
    for child in ast.iter_child_nodes(holder):
        yield child
        if isinstance(child, ast.If | ast.Try | ast.ExceptHandler | ast.With):
            yield from _top_level(child)


def _meant(node: ast.expr | None) -> list[str]:
    """The last word of each name that an expression may stand for, or may make a class from."""
    found, pending = [], [node]
    for each in pending:
        match each:
            case ast.Name(id=word) | ast.Attribute(attr=word):
                found.append(word)
            case ast.IfExp():
                pending += [each.body, each.orelse]
            case ast.BoolOp(values=parts) | ast.Call(args=parts):
                pending += parts
            case ast.Subscript() | ast.Starred():
                pending.append(each.value)
    return found
