"""Which classes may inherit from which, read from the text of the whole project by name alone.

It errs towards "maybe". It says which files are worth parsing; the parsed code then has the last word.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from savemend.analysis.index import Index, file_summary, summary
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


class ClassGraph:
    def __init__(self, index: Index) -> None:
        self._children: dict[str, set[str]] = defaultdict(set)  # another name for a class counts as its child
        self._bases: dict[str, set[str]] = defaultdict(set)
        self._homes: dict[str, set[Path]] = defaultdict(set)
        self._files_extending: dict[str, set[Path]] = defaultdict(set)
        self._heirs: dict[str, set[str]] = {}
        self._heir_files: dict[str, set[Path]] = {}
        roots = {*LAYERS, "KerasLayer", "Model", "Module", "Sequential"}
        roots.update(name.rpartition(".")[2] for name in index.layer_bases)
        imported: set[str] = set()
        for path, _ in index.texts:
            self._add(path, declared := _declared(index, path))
            imported |= declared.imported_layers
        roots |= imported - self._homes.keys()
        # Aliases are slow to look for. Those that matter lie beside layers, beside Keras, or in modules of aliases.
        unread = {path for path, _ in index.texts}
        wanted = unread.difference(*self._homes.values()).union(index.containing("keras"))
        while True:
            for new, old in (alias for path in wanted for alias in _aliases(index, path)):
                self._children[old].add(new)
            unread -= wanted
            layers = roots | _closure(roots, self._children.__getitem__)
            if not (wanted := self._extending(layers) & unread):
                break
        self.mixins = _closure(layers, self._bases.__getitem__) - layers
        self.trackable = layers | self.mixins
        self.layer_files = self._extending(layers)
        self.trackable_files = self.layer_files | self.defining(self.mixins)

    def heirs(self, name: str) -> set[str]:
        if name not in self._heirs:
            self._heirs[name] = _closure([name], self._children.__getitem__)
        return self._heirs[name]

    def heir_files(self, name: str) -> set[Path]:
        if name not in self._heir_files:
            self._heir_files[name] = self._extending({name, *self.heirs(name)})
        return self._heir_files[name]

    def in_laws(self, name: str) -> set[str]:
        """The other bases of the heirs of `name`."""
        line = {name, *self.heirs(name)}
        return _closure(line, self._bases.__getitem__) - line - _closure([name], self._bases.__getitem__)

    def _extending(self, names: set[str]) -> set[Path]:
        return {path for name in names for path in self._files_extending.get(name, ())}

    def defining(self, names: set[str]) -> set[Path]:
        return {path for name in names for path in self._homes.get(name, ())}

    def _add(self, path: Path, declared: _Declared) -> None:
        for name, bases in declared.classes:
            self._homes[name].add(path)
            for base in bases:
                self._children[base].add(name)
                self._bases[name].add(base)
                self._files_extending[base].add(path)
        for new, old in declared.renames:
            self._children[old].add(new)


@summary
def class_graph(index: Index) -> ClassGraph:
    return ClassGraph(index)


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


def _closure(start: Iterable[str], step: Callable[[str], set[str]]) -> set[str]:
    reached: set[str] = set()
    pending = list(start)
    while pending:
        new = step(pending.pop()) - reached
        reached |= new
        pending += new
    return reached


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
