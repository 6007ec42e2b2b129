"""The project index: a summary of each file, and lazy access to its text and its tree.

Trees are far bigger than text, so only the recently used ones are kept. Answers that span files are forgotten
before each file is checked, which keeps them independent of the order of files.

A file is checked in a view of the index that has only the notebooks of its program. Views share texts and trees.
"""

import copy
import os
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from functools import cached_property, wraps
from pathlib import Path
from typing import Any, NamedTuple, cast

from savemend.errors import Unreadable
from savemend.evidence.values import Evidence
from savemend.project.pins import Pins, pins_of
from savemend.sources import reading
from savemend.sources.projects import Project
from savemend.sources.source import MEGABYTE, Source
from savemend.syntax.module import Module
from savemend.syntax.summary import Summary, of_unparsed, summarise
from savemend.syntax.tree import Question

# A tree takes about thirty times the memory of its text.
_PARSED_TEXT_KEPT = 6 * MEGABYTE


class Program(NamedTuple):
    """The notebooks that matter to a file, beside the project's modules."""

    seen: frozenset[Path]
    ties: frozenset[Path]  # those among them that must run on the same Keras as the file
    keras: int | None = None


class Index:
    def __init__(self, project: Project, layer_bases: Iterable[str] = (), keras: int | None = None) -> None:
        self.project = project
        self.keras = keras  # the target generation, if it is known
        self.asked: frozenset[str] = frozenset()  # the rules that the user selected, by name or by group
        self.presumes_saves = False  # whether a library's classes count as saved, by its users
        self.evidence = Evidence()
        self.layer_bases = frozenset(layer_bases)
        self.memo: dict[Hashable, Any] = {}
        self.run_memo: dict[Hashable, Any] = {}
        self.source_memos: dict[Path, dict[Hashable, Any]] = {}
        self.programs: Mapping[Path, Program] = {}  # of the files to check, in a project that has notebooks
        self._views: dict[Program, Index] = {}
        self._whole: Index | None = None  # in a view
        self._program: Program | None = None
        self._sources: dict[Path, Source | Unreadable] = {}
        self._summaries: dict[Path, Summary] = {}
        self._modules: dict[Path, Module] = {}
        self._parsed_size = 0

    def updated(self, sources: Mapping[Path, Source | Unreadable]) -> "Index":
        """The index of the same project with other contents for some files. It takes over the others' trees."""
        index = Index(self.project, self.layer_bases, self.keras)
        index.asked, index.presumes_saves, index.programs = self.asked, self.presumes_saves, self.programs
        index.evidence = self.evidence
        index._sources = {**self._sources, **sources}
        index._summaries = {path: known for path, known in self._summaries.items() if path not in sources}
        index.source_memos = {path: known for path, known in self.source_memos.items() if path not in sources}
        for path in [path for path in self._modules if path not in sources]:
            module = index._modules[path] = self._modules.pop(path)
            module.index = index
            index._parsed_size += len(module.source.text)
        self._parsed_size -= index._parsed_size
        self.forget(keep=0)
        return index

    @cached_property
    def pins(self) -> Pins:
        return pins_of(self.project.root)

    @property
    def oldest_keras_3(self) -> tuple[int, int]:
        """A safe fix must run on this release, as `(3, 3)`, and on every later one."""
        return self.pins.oldest_keras_3

    def is_asked(self, rule: str) -> bool:
        """Whether to report this rule's faults even where the project's own code won't meet them."""
        return rule in self.asked

    @property
    def whole(self) -> "Index":
        """With every notebook. Ask it for no tree while a view is in use: a tree belongs to who asked last."""
        return self._whole or self

    def set_programs(self, programs: Mapping[Path, Program]) -> None:
        """The views so far have answered questions before their targets were known."""
        self.programs, self._views = programs, {}

    def around(self, path: Path) -> "Index":
        """The view in which to check a file."""
        return self.view(self.programs[path]) if path in self.programs else self

    def view(self, program: Program) -> "Index":
        if program not in self._views:
            seen = {p: each for p, each in self.summaries.items() if p in program.seen or not _is_notebook(p)}
            notebooks = [path for path in self.notebooks if path in program.seen]
            view = self._views[program] = copy.copy(self)
            view._whole, view._program, view.keras, view.run_memo = self, program, program.keras, {}
            view.summaries, view.notebooks = seen, notebooks
        return self._views[program]

    def is_tied_to(self, path: Path) -> bool:
        """Whether this file's choice of Keras holds for the code that is being checked."""
        return self._program is None or path in self._program.ties or not _is_notebook(path)

    def source(self, path: Path) -> Source:
        if path not in self._sources:
            try:
                self._sources[path] = reading.read(path)
            except Unreadable as error:
                self._sources[path] = error
        found = self._sources[path]
        if isinstance(found, Unreadable):
            raise Unreadable(str(found), found.text)
        return found

    def text(self, path: Path) -> str:
        try:
            return self.source(path).text
        except Unreadable:
            return ""

    def summary(self, path: Path) -> Summary:
        if path not in self._summaries:
            try:
                self._summaries[path] = summarise(self.source(path).text)
            except Unreadable as error:
                self._summaries[path] = of_unparsed(error.text or "", str(error))
        return self._summaries[path]

    def adopt(self, summaries: Mapping[Path, Summary]) -> None:
        """Take those that other processes have made."""
        self._summaries |= summaries

    @cached_property
    def summaries(self) -> dict[Path, Summary]:
        return {path: self.summary(path) for path in self.project.files}

    @cached_property
    def notebooks(self) -> list[Path]:
        """Those that can be read."""
        return [path for path, summary in self.summaries.items() if _is_notebook(path) and not summary.fault]

    def mentioning(self, *words: str) -> list[Path]:
        """The files whose code has one of these identifiers."""
        return _files_with(self, "words", words)

    def reading(self, *words: str) -> list[Path]:
        """The files that read a name or an attribute, as opposed to defining, importing or quoting it."""
        return _files_with(self, "read", words)

    def accessing(self, *attributes: str) -> list[Path]:
        return _files_with(self, "attributes", attributes)

    def changing(self, attribute: str) -> list[Path]:
        return _files_with(self, "changed", (attribute,))

    def quoting(self, wanted: str | Callable[[str], object]) -> list[Path]:
        """The files with a string that is `wanted`, or that it accepts."""
        strings = [wanted] if isinstance(wanted, str) else filter(wanted, _table(self.whole, "strings"))
        return _files_with(self, "strings", tuple(strings))

    def module(self, path: Path) -> Module:
        module = self._modules.pop(path, None)
        if module is None:
            if fault := self.summary(path).fault:
                raise Unreadable(fault)
            module = Module(self.source(path), self)
            self.whole._parsed_size += len(module.source.text)
        self._modules[path], module.index = module, self
        return module

    def modules(self, paths: Iterable[Path]) -> Iterator[Module]:
        """Those of `paths` that can be parsed."""
        for path in paths:
            try:
                yield self.module(path)
            except Unreadable:
                continue

    def shed(self) -> None:
        """Keep only texts and summaries, for an index that may never be asked again."""
        self.forget(keep=0)
        self.run_memo, self.source_memos = {}, {}
        self._views.clear()

    def forget(self, keep: int = _PARSED_TEXT_KEPT) -> None:
        """Call between files, when nothing refers to a node any more."""
        self.memo.clear()
        while self.whole._parsed_size > keep:
            oldest = self._modules.pop(next(iter(self._modules)))
            self.whole._parsed_size -= len(oldest.source.text)
            oldest.release()

    def exists(self, path: Path) -> bool:
        return _exists(self.whole, path)


def _is_notebook(path: Path) -> bool:
    return path.name.lower().endswith(".ipynb")


def per_run(question: Question) -> Question:
    """Memoise a question about a project for the whole run. Its answer must hold no syntax nodes."""

    @wraps(question)
    def ask(index: Index, *arguments: Hashable) -> object:
        known, key = index.run_memo, (question.__module__, question.__name__, arguments)
        answer = known.get(key, known)
        if answer is known:
            answer = known[key] = question(index, *arguments)
        return answer

    return cast(Question, ask)


def per_source(question: Question) -> Question:
    """Memoise a question about one file, for as long as its text stays. Its answer must hold no syntax nodes."""

    @wraps(question)
    def ask(index: Index, path: Path, *arguments: Hashable) -> object:
        known, key = index.source_memos.setdefault(path, {}), (question.__module__, question.__name__, arguments)
        if key not in known:
            known[key] = question(index, path, *arguments)
        return known[key]

    return cast(Question, ask)


@per_run
def _files_with(index: Index, field: str, keys: tuple[str, ...]) -> list[Path]:
    """In the project's order."""
    table, paths = _table(index.whole, field), index.project.files
    found = sorted({number for key in keys for number in table.get(key, ())})
    return [paths[number] for number in found if paths[number] in index.summaries]


@per_run
def _table(index: Index, field: str) -> dict[str, list[int]]:
    table = defaultdict(list)
    for number, summary in enumerate(index.summaries.values()):
        for key in getattr(summary, field):
            table[key].append(number)
    return table


@per_run
def _exists(index: Index, path: Path) -> bool:
    return os.path.exists(path)
