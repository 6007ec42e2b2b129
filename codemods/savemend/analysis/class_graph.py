"""Which classes may inherit from which, read from the text of the whole project by name alone.

It errs towards "maybe". It says which files are worth parsing; the parsed code then has the last word.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from savemend.analysis.index import Index, summary
from savemend.analysis.keras_api import LAYERS

CLASS_HEADER = re.compile(r"class(?<!\wclass)[ \t]+(\w+)\s*(?:\[[^\]]*\])?(?:\(((?:[^()]|\([^()]*\))*)\))?\s*:")
_WORD = re.compile(r"\w+")
_RENAME = re.compile(r" as (_*[A-Z]\w*)(?=\s*(?:[,);#\n]|\Z))")
_ALIAS = re.compile(r"\n(?: {2,4}|\t)?(_?[A-Z]\w*) = (?:\w+\.)*([A-Z]\w*)[ \t]*(?=[;#\n]|\Z)")
_TORCH_BASE = re.compile(r"\bnn\.\w+")
_LAYER_PATH = re.compile(r"\b(?:(?:layers|models|tasks|applications)[\w.]*\.|(?=TF))(\w+)")
_LAYER_IMPORT = re.compile(r"from (?:keras|tf_keras|tensorflow|spektral)[\w.]*\.(?:layers|models|tasks)[\w.]* import")


class ClassGraph:
    def __init__(self, index: Index) -> None:
        self._children: dict[str, set[str]] = defaultdict(set)  # another name for a class counts as its child
        self._bases: dict[str, set[str]] = defaultdict(set)
        self._homes: dict[str, set[Path]] = defaultdict(set)
        self._files_extending: dict[str, set[Path]] = defaultdict(set)
        roots = {*LAYERS, "KerasLayer", "Model", "Module", "Sequential"}
        roots.update(name.rpartition(".")[2] for name in index.layer_bases)
        imported: set[str] = set()
        for path, text in index.texts:
            bases = self._read(path, text, roots)
            imported |= bases if bases and _LAYER_IMPORT.search(text) else set()
        roots |= imported - self._homes.keys()
        layers = roots | _closure(roots, self._children.__getitem__)
        self.mixins = _closure(layers, self._bases.__getitem__) - layers
        self.trackable = layers | self.mixins
        self.layer_files = self._extending(layers)
        self.trackable_files = self.layer_files | self.defining(self.mixins)

    def heirs(self, name: str) -> set[str]:
        return _closure([name], self._children.__getitem__)

    def heir_files(self, name: str) -> set[Path]:
        return self._extending({name, *self.heirs(name)})

    def in_laws(self, name: str) -> set[str]:
        """The other bases of the heirs of `name`."""
        line = {name, *self.heirs(name)}
        return _closure(line, self._bases.__getitem__) - line - _closure([name], self._bases.__getitem__)

    def _extending(self, names: set[str]) -> set[Path]:
        return {path for name in names for path in self._files_extending.get(name, ())}

    def defining(self, names: set[str]) -> set[Path]:
        return {path for name in names for path in self._homes.get(name, ())}

    def _read(self, path: Path, text: str, roots: set[str]) -> set[str]:
        bases: set[str] = set()
        for header in CLASS_HEADER.finditer(text):
            name, written = header[1], _TORCH_BASE.sub("", header[2] or "")
            self._homes[name].add(path)
            roots.update(_LAYER_PATH.findall(written))
            for base in _WORD.findall(written):
                self._children[base].add(name)
                self._bases[name].add(base)
                self._files_extending[base].add(path)
                bases.add(base)
        for new, old in _renames(text, bases):
            self._children[old].add(new)
        return bases


@summary
def class_graph(index: Index) -> ClassGraph:
    return ClassGraph(index)


def _closure(start: Iterable[str], step: Callable[[str], set[str]]) -> set[str]:
    reached: set[str] = set()
    pending = list(start)
    while pending:
        new = step(pending.pop()) - reached
        reached |= new
        pending += new
    return reached


def _renames(text: str, bases: set[str]) -> Iterator[tuple[str, str]]:
    """Each `Old as New` and `New = old.Name`, and each `New = ...` where the file inherits from `New`."""
    for match in _RENAME.finditer(text):
        yield match[1], "".join(_WORD.findall(text[max(0, match.start() - 100) : match.start()])[-1:])
    yield from _ALIAS.findall(text)
    for base in bases:
        position = text.find(f" as {base}") if base.islower() else -1
        if position >= 0:
            yield base, "".join(_WORD.findall(text[max(0, position - 100) : position])[-1:])
        position = text.find(f"{base} = ")
        if position >= 0 and not text[position - 1 : position].strip():
            line = text[position + len(base) : position + 300].partition("\n")[0]
            yield from ((base, old) for old in _WORD.findall(line))
