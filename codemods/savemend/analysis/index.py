"""The project index: lazy access to a project's files, as text or parsed.

Trees are far bigger than text, so only the recently used ones are kept. Answers that span files are forgotten
before each file is checked, which keeps them independent of the order of files.

A file is checked in a view of the index that has only the notebooks of its program. Views share texts and trees.
"""

import copy
import os
import re
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from contextlib import suppress
from functools import cached_property, wraps
from pathlib import Path
from typing import Any, NamedTuple, cast

from savemend.analysis.module import Module
from savemend.analysis.pins import Pins, pins_of
from savemend.analysis.substrings import has_any
from savemend.analysis.tree import Question
from savemend.analysis.word_search import WordSearch
from savemend.errors import Unreadable
from savemend.sources import reading
from savemend.sources.projects import Project
from savemend.sources.source import MEGABYTE, Source, read_bytes

# A tree takes about thirty times the memory of its text.
_PARSED_TEXT_KEPT = 6 * MEGABYTE
_LARGE_PROJECT = 8 * MEGABYTE
_IMPORTS_ANOTHER_FRAMEWORK = re.compile(rb"\n(?:import|from) (?:torch|flax)\b")
_Search = Callable[[WordSearch, str, str | None], list[Path]]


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
        self.layer_bases = frozenset(layer_bases)
        self.memo: dict[Hashable, Any] = {}
        self.summaries: dict[Hashable, Any] = {}
        self.file_summaries: dict[Path, dict[Hashable, Any]] = {}
        self.programs: Mapping[Path, Program] = {}  # of the files to check, in a project that has notebooks
        self._views: dict[Program, Index] = {}
        self._whole: Index | None = None  # in a view
        self._program: Program | None = None
        self._sources: dict[Path, Source | Unreadable] = {}
        self._modules: dict[Path, Module] = {}
        self._parsed_size = 0
        # The searches of the unchanged project serve each of its later versions.
        self._unchanged: WordSearch | None = None
        self._changed: frozenset[Path] = frozenset()

    def updated(self, sources: Mapping[Path, Source | Unreadable]) -> "Index":
        """The index of the same project with other contents for some files. It takes over the others' trees."""
        index = Index(self.project, self.layer_bases, self.keras)
        index.asked, index.presumes_saves = self.asked, self.presumes_saves
        index._sources = {**self._sources, **sources}
        index.programs = self.programs
        index.file_summaries = {path: known for path, known in self.file_summaries.items() if path not in sources}
        for path in [path for path in self._modules if path not in sources]:
            module = index._modules[path] = self._modules.pop(path)
            module.index = index
            index._parsed_size += len(module.source.text)
        self._parsed_size -= index._parsed_size
        self.forget(keep=0)
        if "_search" in vars(self):
            index._unchanged, index._changed = self._unchanged or self._search, self._changed.union(sources)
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
        """With every notebook. Ask it only about text while a view is in use: a tree belongs to who asked last."""
        return self._whole or self

    def set_programs(self, programs: Mapping[Path, Program]) -> None:
        """The views so far have answered questions before their targets were known."""
        self.programs, self._views = programs, {}

    def around(self, path: Path) -> "Index":
        """The view in which to check a file."""
        return self.view(self.programs[path]) if path in self.programs else self

    def view(self, program: Program) -> "Index":
        if program not in self._views:
            seen = [(path, text) for path, text in self.texts if path in program.seen or not _is_notebook(path)]
            view = self._views[program] = copy.copy(self)
            view._whole, view._program, view.keras, view.summaries = self, program, program.keras, {}
            view.texts, view.notebooks = seen, [path for path in self.notebooks if path in program.seen]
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
            raise Unreadable(str(found))
        return found

    def text(self, path: Path) -> str:
        try:
            return self.source(path).text
        except Unreadable:
            return ""

    @cached_property
    def texts(self) -> list[tuple[Path, str]]:
        """The files that are searched for context. In a large project, those of other frameworks are left out."""
        foreign = {path: size for path in self.project.files if (size := self._size_if_foreign(path))}
        texts = [(path, self.text(path)) for path in self.project.files if path not in foreign]
        is_large = sum(foreign.values()) + sum(len(text) for _, text in texts) > _LARGE_PROJECT
        return texts if is_large else [(path, self.text(path)) for path in self.project.files]

    @cached_property
    def notebooks(self) -> list[Path]:
        """Those that can be read."""
        paths = (path for path, _ in self.texts if _is_notebook(path))
        return [path for path in paths if isinstance(self._sources[path], Source)]

    @cached_property
    def unreadable(self) -> dict[Path, Unreadable]:
        sources = ((path, self._sources[path]) for path, _ in self.texts)
        return {path: error for path, error in sources if isinstance(error, Unreadable)}

    def _size_if_foreign(self, path: Path) -> int:
        """Another framework's file that nobody has asked for is neither decoded nor kept."""
        if path not in self._sources and reading.kind_of(path) is Source:
            with suppress(Unreadable):
                data = read_bytes(path, Source.max_size)
                if _is_of_another_framework(data):
                    return len(data)
                self._sources[path] = Source.compact(path, data)
                return 0
        data = self.text(path).encode(errors="replace")
        return len(data) if _is_of_another_framework(data) else 0

    def module(self, path: Path) -> Module:
        module = self._modules.pop(path, None)
        if module is None:
            module = Module(self.source(path), self)
            self.whole._parsed_size += len(module.source.text)
        self._modules[path], module.index = module, self
        return module

    def is_parsed(self, path: Path) -> bool:
        return path in self._modules

    def modules(self, paths: Iterable[Path]) -> Iterator[Module]:
        """Those of `paths` that can be parsed."""
        for path in paths:
            try:
                yield self.module(path)
            except Unreadable:
                continue

    def mentioning(self, word: str, pattern: str | None = None) -> list[Path]:
        """The files that contain `word` as a whole word and, if it is given, match `pattern`."""
        return self._searched(WordSearch.mentioning, word, pattern)

    def containing(self, part: str, pattern: str | None = None) -> list[Path]:
        """The same for any string, even within a word."""
        return self._searched(WordSearch.containing, part, pattern)

    def expect_many_searches(self) -> None:
        """Do once, for all processes, what each would otherwise do for itself."""
        self._search.table()

    def shed(self) -> None:
        """Keep only the text, for an index that may never be asked again."""
        self.forget(keep=0)
        self.summaries, self.file_summaries, self._unchanged = {}, {}, None
        self._views.clear()
        vars(self).pop("_search", None)

    def forget(self, keep: int = _PARSED_TEXT_KEPT) -> None:
        """Call between files, when nothing refers to a node any more."""
        self.memo.clear()
        while self.whole._parsed_size > keep:
            oldest = self._modules.pop(next(iter(self._modules)))
            self.whole._parsed_size -= len(oldest.source.text)
            oldest.release()

    def _searched(self, search: _Search, sought: str, pattern: str | None) -> list[Path]:
        if self._whole:
            return _searched_in_view(self, search, sought, pattern)
        if self._unchanged is None:
            return search(self._search, sought, pattern)
        return _searched_after_changes(self, search, sought, pattern)

    @cached_property
    def _search(self) -> WordSearch:
        return WordSearch({path: text for path, text in self.texts if not self._unchanged or path in self._changed})

    def exists(self, path: Path) -> bool:
        return _exists(self.whole, path)


def _is_notebook(path: Path) -> bool:
    return path.name.lower().endswith(".ipynb")


def _is_of_another_framework(code: bytes) -> bool:
    if has_any(code, b"tensorflow", b"keras") or not has_any(code, b" torch", b" flax"):
        return False
    return _IMPORTS_ANOTHER_FRAMEWORK.search(code) is not None


def summary(question: Question) -> Question:
    """Memoise a question about a project for the whole run. Its answer must hold no syntax nodes."""

    @wraps(question)
    def ask(index: Index, *arguments: Hashable) -> object:
        known, key = index.summaries, (question.__module__, question.__name__, arguments)
        answer = known.get(key, known)
        if answer is known:
            answer = known[key] = question(index, *arguments)
        return answer

    return cast(Question, ask)


def file_summary(question: Question) -> Question:
    """Memoise a question about one file's text, for as long as that text stays."""

    @wraps(question)
    def ask(index: Index, path: Path, *arguments: Hashable) -> object:
        known, key = index.file_summaries.setdefault(path, {}), (question.__module__, question.__name__, arguments)
        if key not in known:
            known[key] = question(index, path, *arguments)
        return known[key]

    return cast(Question, ask)


@summary
def _searched_in_view(index: Index, search: _Search, sought: str, pattern: str | None) -> list[Path]:
    assert index._program
    seen = index._program.seen
    return [path for path in index.whole._searched(search, sought, pattern) if path in seen or not _is_notebook(path)]


@summary
def _searched_after_changes(index: Index, search: _Search, sought: str, pattern: str | None) -> list[Path]:
    assert index._unchanged
    kept = [path for path in search(index._unchanged, sought, pattern) if path not in index._changed]
    new = search(index._search, sought, pattern)
    return sorted([*kept, *new], key=_places(index).__getitem__) if new else kept


@summary
def _places(index: Index) -> dict[Path, int]:
    return {path: place for place, (path, _) in enumerate(index.texts)}


@summary
def _exists(index: Index, path: Path) -> bool:
    return os.path.exists(path)
