"""Which classes may inherit from which, read from the text of the whole project by name alone.

It errs towards "maybe". It says which files are worth parsing; the parsed code then has the last word.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from savemend.analysis.index import Index, file_summary
from savemend.analysis.keras_api import LAYERS
from savemend.analysis.substrings import find, matches

CLASS_HEADER = re.compile(r"class(?<!\wclass)[ \t]+(\w+)\s*(?:\[[^\]]*\])?(?:\(((?:[^()]|\([^()]*\))*)\))?\s*:")
_WORD = re.compile(r"\w+")
_RENAME = re.compile(r" as (_*[A-Z]\w*)(?=\s*(?:[,);#\n]|\Z))")
_ALIAS = re.compile(r"\n[ \t]{0,4}+(_?[A-Z]\w*+) = (?:\w+\.)*([A-Z]\w*)[ \t]*(?=[;#\n]|\Z)")
_TORCH_BASE = re.compile(r"\bnn\.\w+")
_LAYER_PATH = re.compile(r"\b(?:(?:layers|models|tasks|applications)[\w.]*\.|(?=TF))(\w+)")
_LAYER_IMPORT = re.compile(r"from (?:keras|tf_keras|tensorflow|spektral)[\w.]*\.(?:layers|models|tasks)[\w.]* import")


class _Declared(NamedTuple):
    classes: list[tuple[str, list[str]]]  # each with the words among its bases
    renames: list[tuple[str, str]]
    imported_layers: set[str]


class Links:
    """The graph as plain data. A file is its number in `index.texts`, which is quick to send to another process."""

    def __init__(self, index: Index) -> None:
        self.children: dict[str, set[str]] = defaultdict(set)  # another name for a class counts as its child
        self.bases: dict[str, set[str]] = defaultdict(set)
        self.homes: dict[str, set[int]] = defaultdict(set)
        self.extenders: dict[str, set[int]] = defaultdict(set)
        roots = {*LAYERS, "KerasLayer", "Model", "Module", "Sequential"}
        roots.update(name.rpartition(".")[2] for name in index.layer_bases)
        imported: set[str] = set()
        paths = [path for path, _ in index.texts]
        for file, path in enumerate(paths):
            self._add(file, declared := _declared(index, path))
            imported |= declared.imported_layers
        roots |= imported - self.homes.keys()
        # Aliases are slow to look for. Those that matter lie beside layers, beside Keras, or in modules of aliases.
        unread, with_keras = set(range(len(paths))), set(index.containing("keras"))
        wanted = unread.difference(*self.homes.values()).union(file for file in unread if paths[file] in with_keras)
        while True:
            for new, old in (alias for file in wanted for alias in _aliases(index, paths[file])):
                self.children[old].add(new)
            unread -= wanted
            self.layers = roots | _closure(roots, self.children)
            if not (wanted := _gathered(self.layers, self.extenders) & unread):
                break

    def _add(self, file: int, declared: _Declared) -> None:
        for name, bases in declared.classes:
            self.homes[name].add(file)
            for base in bases:
                self.children[base].add(name)
                self.bases[name].add(base)
                self.extenders[base].add(file)
        for new, old in declared.renames:
            self.children[old].add(new)


class ClassGraph:
    def __init__(self, index: Index, links: Links) -> None:
        self._texts, self._links = index.texts, links
        self._heirs: dict[str, set[str]] = {}
        self._heir_files: dict[str, set[Path]] = {}
        self.mixins = _closure(links.layers, links.bases) - links.layers
        self.trackable = links.layers | self.mixins
        self.layer_files = self._extending(links.layers)
        self.trackable_files = self.layer_files | self.defining(self.mixins)

    def heirs(self, name: str) -> set[str]:
        if name not in self._heirs:
            self._heirs[name] = _closure([name], self._links.children)
        return self._heirs[name]

    def heir_files(self, name: str) -> set[Path]:
        if name not in self._heir_files:
            self._heir_files[name] = self._extending({name, *self.heirs(name)})
        return self._heir_files[name]

    def in_laws(self, name: str) -> set[str]:
        """The other bases of the heirs of `name`."""
        line = {name, *self.heirs(name)}
        return _closure(line, self._links.bases) - line - _closure([name], self._links.bases)

    def defining(self, names: set[str]) -> set[Path]:
        return {self._texts[file][0] for file in _gathered(names, self._links.homes)}

    def _extending(self, names: set[str]) -> set[Path]:
        return {self._texts[file][0] for file in _gathered(names, self._links.extenders)}


def class_graph(index: Index, links: Links | None = None) -> ClassGraph:
    """`links` are those of this index, if another process has read them already."""
    if ClassGraph not in index.summaries:
        index.summaries[ClassGraph] = ClassGraph(index, links or Links(index))
    graph: ClassGraph = index.summaries[ClassGraph]
    return graph


@file_summary
def _declared(index: Index, path: Path) -> _Declared:
    text, found = index.text(path), _Declared([], [], set())
    bases: dict[str, int] = {}  # with where each is first used
    for header in matches(CLASS_HEADER, "class" if "\t" in text else "class ", text):
        words, layer_names = _read_bases(header[2] or "")
        found.classes.append((header[1], words))
        found.imported_layers.update(layer_names)
        for base in words:
            bases.setdefault(base, header.start())
    found.renames.extend(_renames(text, bases))
    if bases and any(matches(_LAYER_IMPORT, "from ", text[: max(bases.values())])):
        found.imported_layers.update(bases)
    return found


@file_summary
def _aliases(index: Index, path: Path) -> list[tuple[str, str]]:
    return _ALIAS.findall(index.text(path))


@lru_cache(maxsize=1024)
def _read_bases(written: str) -> tuple[list[str], list[str]]:
    """Every word among a class's bases, and those that are spelled like a layer from a library."""
    written = _TORCH_BASE.sub("", written)
    return _WORD.findall(written), _LAYER_PATH.findall(written)


def _closure(start: Iterable[str], steps: Mapping[str, set[str]]) -> set[str]:
    reached: set[str] = set()
    pending = list(start)
    while pending:
        if further := steps.get(pending.pop()):
            pending += further - reached
            reached |= further
    return reached


def _gathered(names: Iterable[str], files: Mapping[str, set[int]]) -> set[int]:
    return {file for name in names for file in files.get(name, ())}


def _renames(text: str, bases: dict[str, int]) -> Iterator[tuple[str, str]]:
    """Each `Old as New`, and each `New = ...` where the file inherits from `New`."""
    for match in matches(_RENAME, " as ", text):
        yield match[1], "".join(_WORD.findall(text[max(0, match.start() - 100) : match.start()])[-1:])
    for base, first_use in bases.items():
        position = find(text, f" as {base}", 0, first_use) if base.islower() else -1
        if position >= 0:
            yield base, "".join(_WORD.findall(text[max(0, position - 100) : position])[-1:])
        position = find(text, f"{base} = ", 0, first_use)
        if position >= 0 and not text[position - 1 : position].strip():
            line = text[position + len(base) : position + 300].partition("\n")[0]
            yield from ((base, old) for old in _WORD.findall(line))
