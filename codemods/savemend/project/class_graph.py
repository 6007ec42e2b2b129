"""Which classes may inherit from which, by name alone. It says which files to parse, and those have the last word."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from pathlib import Path

from savemend.project.index import Index, per_run
from savemend.project.reach import closure


class ClassGraph:
    def __init__(self, index: Index) -> None:
        self._children: dict[str, set[str]] = defaultdict(set)  # another name for a class counts as its child
        self._bases: dict[str, set[str]] = defaultdict(set)
        self._homes: dict[str, set[Path]] = defaultdict(set)
        self._extenders: dict[str, set[Path]] = defaultdict(set)
        self._mixers: dict[str, set[Path]] = defaultdict(set)
        self._heirs: dict[str, set[str]] = {}
        for path, summary in index.summaries.items():
            shared = [alias for alias in summary.aliases if alias.is_shared]
            for new, old, _ in shared:
                self._children[old].add(new)
                self._bases[new].add(old)
            for name, bases in summary.classes:
                self._homes[name].add(path)
                self._bases[name].update(bases)
                has_several = len(bases) > 1 or sum(alias.new in bases for alias in shared) > 1
                for base in bases:
                    self._children[base].add(name)
                    self._extenders[base].add(path)
                    if has_several:
                        self._mixers[base].add(path)

    def heirs(self, name: str) -> set[str]:
        if name not in self._heirs:
            self._heirs[name] = _reached(self._children.get(name, ()), self._children)
        return self._heirs[name]

    def heir_files(self, name: str) -> set[Path]:
        return _gathered({name, *self.heirs(name)}, self._extenders)

    def mixing_files(self, name: str) -> set[Path]:
        """Those with an heir that has other bases too."""
        return _gathered({name, *self.heirs(name)}, self._mixers)

    def in_laws(self, name: str) -> set[str]:
        """The other bases of the heirs of `name`."""
        line = {name, *self.heirs(name)}
        return _reached(line, self._bases) - line - _reached([name], self._bases)

    def defining(self, names: Iterable[str]) -> set[Path]:
        return _gathered(names, self._homes)


@per_run
def class_graph(index: Index) -> ClassGraph:
    return ClassGraph(index)


def _reached(start: Iterable[str], steps: Mapping[str, set[str]]) -> set[str]:
    return closure(start, lambda name: steps.get(name, ()))


def _gathered(names: Iterable[str], files: Mapping[str, set[Path]]) -> set[Path]:
    return {path for name in names for path in files.get(name, ())}
