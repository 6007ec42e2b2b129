"""What can be told from a file's text without parsing it, which costs fifty times as much.

Every answer errs towards "maybe": rules use these to pass over files, never to decide on a finding.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from savemend.analysis.index import Index
from savemend.analysis.keras_api import LAYERS

_CLASS = re.compile(r"class(?<!\wclass)[ \t]+(\w+)\s*(?:\[[^\]]*\])?(?:\(((?:[^()]|\([^()]*\))*)\))?\s*:")
_WORD = re.compile(r"\w+")
_HEADER = re.compile(r"\n([ \t]*)(?:(?:async +)?def +(\w+)|class +\w+.*:)")
_CALLED = re.compile(r"(\w+)\(")
_INNER_NAME = re.compile(r"(?:def +|(?=\w+ *= *lambda\b))(\w+)")
_RETURNED = re.compile(r"return (.*)")
_LAYER_PATH = re.compile(r"\b(?:(?:layers|models|tasks|applications)[\w.]*\.|(?=TF))(\w+)")
_LAYER_IMPORT = re.compile(r"from (?:keras|tf_keras|tensorflow|spektral)[\w.]*\.(?:layers|models|tasks)[\w.]* import")
_RENAME = re.compile(r" as (\w+)")
_LONG_STRING = re.compile(r'"""[^"\\]*(?:(?:\\.|"(?!""))[^"\\]*)*"""', re.DOTALL)
_FIRST_CODE_LINE = re.compile(r"\n([ \t\f]*)[^\s#]")
_MEMBER = re.compile(r"(\w+)[ \t]*(?::[^=\n]*)?=(?!=)[ \t]*(.*)")
_PLAIN = re.compile(
    r"""\s*(?:[-\d]|[rbf]?["']|(?:None|True|False)\s*(?:#|$)|[(\[{]\s*(?:r?["'][^"']*["'](?!:)|[-\d)\]}]))[^(]*$"""
)


class Member(NamedTuple):
    cls: str
    name: str
    value: str  # its first line


def has_word(text: str, word: str) -> bool:
    return word in text and re.search(rf"{word}(?<!\w{word})(?!\w)", text) is not None


def calls(index: Index, path: Path, *functions: str) -> bool:
    """Whether a file calls one of `functions`, under its own name or another that the project gives it."""
    text = index.text(path)
    spellings = (spelling for function in functions for spelling in _spellings(index, function))
    return any(name in text and re.search(rf"{name}(?<!\w{name})[\s\\)]*\(", text) for name in spellings)


def heirs(index: Index, name: str) -> tuple[set[str], list[Path]]:
    """The names and files of the classes that may inherit from a class called `name`."""
    children = _graph(index).children
    names: set[str] = set()
    paths: set[Path] = set()
    pending = [name]
    while pending:
        for child, path in children.get(pending.pop(), ()):
            paths.add(path)
            if child not in names:
                names.add(child)
                pending.append(child)
    return names, sorted(paths)


def class_members(text: str) -> Iterator[Member]:
    """The assignments in class bodies, and some things that only look like one."""
    for header in _CLASS.finditer(text):
        rest_of_line = text[header.end() : _line_end(text, header.end())]
        lines = [rest_of_line.partition("#")[0]]
        first = _FIRST_CODE_LINE.search(text, header.end())
        if first and first[1] and not lines[0].strip():
            lines = _body_lines(text, first.start(), first[1])
        for line in lines:
            for statement in line.split(";"):
                if member := _MEMBER.match(statement.strip()):
                    yield Member(header[1], member[1], member[2])
                    if chained := _MEMBER.match(member[2]):
                        yield Member(header[1], chained[1], chained[2])


def may_have_stateful_member(index: Index, path: Path) -> bool:
    """Whether a class body here may make an object, or name an attribute that is later given one."""
    text = index.text(path)
    for member in class_members(text):
        if not _PLAIN.match(member.value):
            return True
        stores = re.compile(
            rf"\.{member.name}\b[ \t]*(?:(?::[^=\n]*|\+|\[.*\] *)?=(?!=)|\.(?:app|ext|ins|upd|setd)|,.*= )(.*)"
        )
        others = heirs(index, member.cls)[1] + (index.mentioning(member.cls) if member.value.startswith("None") else [])
        for content in (text, *map(index.text, set(others) - {path})):
            if f".{member.name}" in content and not all(_PLAIN.match(value) for value in stores.findall(content)):
                return True
    return False


def may_define_trackable(index: Index, path: Path) -> bool:
    """Whether a class here may be a Keras layer or a `tf.Module`, or be mixed into one."""
    return path in _graph(index).trackable_files


def may_keep_closure(index: Index, path: Path) -> bool:
    """Whether a method here may put a function on `self`: its own, or one that another function returns."""
    text = index.text(path)
    for function in _functions(text):
        if (
            function.name not in ("call", "__call__")
            and not function.name.startswith("test")
            and "self" in function.text
        ):
            if function.has_closure or "partial(" in function.text:
                return True
    return not _closure_factories(index).isdisjoint(_CALLED.findall(text))


def _closure_factories(index: Index) -> set[str]:
    if _closure_factories not in index.summaries:
        found = set()
        for text in map(index.text, index.project.files):
            for function in _functions(text):
                if function.has_closure and _may_return_closure(function):
                    found.add(function.name)
        index.summaries[_closure_factories] = found | {
            new for old in found for new in _graph(index).renames.get(old, ())
        }
    factories: set[str] = index.summaries[_closure_factories]
    return factories


def _may_return_closure(function: "_Function") -> bool:
    inner = {"lambda", *_INNER_NAME.findall(function.text, 10)}
    return any(not inner.isdisjoint(_WORD.findall(returned)) for returned in _RETURNED.findall(function.text))


class _Function(NamedTuple):
    name: str
    text: str
    has_closure: bool


def _functions(text: str) -> Iterator[_Function]:
    """The functions and methods that no other function contains."""
    start, name, width, has_inner = 0, "", -1, False
    for header in _HEADER.finditer("\n" + text + "\nclass _:"):
        if name and len(header[1]) > width:
            has_inner = True
            continue
        if name:
            body = text[start : header.start()]
            yield _Function(name, body, has_inner or "lambda" in body)
        start, name, width, has_inner = header.start(), header[2] or "", len(header[1]), False


def _body_lines(text: str, start: int, indent: str) -> list[str]:
    """The lines at the indentation of a class body, and those in its `if` and `try` blocks."""
    end = re.compile(rf"\n[ \t]{{0,{len(indent) - 1}}}(?:class|def)\s").search(text, start)
    body = _LONG_STRING.sub('""', text[start : end.start() if end else len(text)])
    level = rf"\n{indent}(?!def )(?:(?:if|el|try|except|with)\b.*(?:\n{indent}[ \t].*)+|[^\W\d].*)"
    return [line for found in re.findall(level, body) for line in found.split("\n")]


def _line_end(text: str, offset: int) -> int:
    end = text.find("\n", offset)
    return len(text) if end < 0 else end


class _Graph(NamedTuple):
    children: dict[str, list[tuple[str, Path]]]  # for a name, the classes that inherit from it and its other names
    renames: dict[str, set[str]]
    trackable_files: set[Path]


def _graph(index: Index) -> _Graph:
    if _graph not in index.summaries:
        index.summaries[_graph] = _read_graph(index)
    graph: _Graph = index.summaries[_graph]
    return graph


def _read_graph(index: Index) -> _Graph:
    graph = _Graph(defaultdict(list), defaultdict(set), set())
    homes, bases_of = defaultdict(set), defaultdict(set)
    roots = {*LAYERS, "KerasLayer", "Model", "Module", "Sequential", *(n.rpartition(".")[2] for n in index.layer_bases)}
    imported = set()
    for path in index.project.files:
        text, bases = index.text(path), set()
        for header in _CLASS.finditer(text):
            written = (
                (header[2] or "").replace("nn.Module", "").replace("nn.Sequential", "").replace("nn.Embedding", "")
            )
            homes[header[1]].add(path)
            roots.update(_LAYER_PATH.findall(written))
            for base in _WORD.findall(written):
                graph.children[base].append((header[1], path))
                bases_of[header[1]].add(base)
                bases.add(base)
        if bases and _LAYER_IMPORT.search(text):
            imported |= bases
        for new, old in _renames(text, bases):
            graph.children[old].append((new, path))
            graph.renames[old].add(new)
    reached = roots | (imported - homes.keys())
    pending = list(reached)
    for name in pending:
        for child, path in graph.children.get(name, ()):
            graph.trackable_files.add(path)
            if child not in reached:
                reached.add(child)
                pending.append(child)
    for name in pending:
        mixins = bases_of[name] - reached
        graph.trackable_files.update(path for mixin in mixins for path in homes.get(mixin, ()))
        reached |= mixins
        pending += mixins
    return graph


def _renames(text: str, bases: set[str]) -> Iterator[tuple[str, str]]:
    """Each `Old as New`, and each `New = Old` where the file inherits from `New`."""
    for match in _RENAME.finditer(text):
        if match[1] in bases or match[1][0].isupper():
            yield match[1], re.split(r"\W", text[max(0, match.start() - 100) : match.start()])[-1]
    for base in bases:
        position = text.find(f"{base} = ")
        if position >= 0 and not text[position - 1 : position].strip():
            yield from ((base, old) for old in _WORD.findall(text, position + len(base), _line_end(text, position)))


def _spellings(index: Index, word: str) -> set[str]:
    if (_spellings, word) not in index.summaries:
        found = {word}
        for path in index.mentioning(word):
            text = index.text(path)
            found.update(re.findall(rf"{word} as (\w+)", text))
            for ending in re.finditer(rf"\.{word}[ \t]*(#.*)?$", text, re.MULTILINE):
                line = text[text.rfind("\n", 0, ending.start()) + 1 : ending.start()]
                found.update(re.findall(r"^\s*(\w+)\s*=\s*[\w.]+$", line))
        index.summaries[_spellings, word] = found
    spellings: set[str] = index.summaries[_spellings, word]
    return spellings
