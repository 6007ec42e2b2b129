"""The project index: lazy access to a project's files, as text or parsed.

Trees are far bigger than text, so only the recently used ones are kept. Answers that span files are forgotten
before each file is checked, which keeps them independent of the order of files.
"""

import os
import re
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Mapping
from functools import cached_property, wraps
from pathlib import Path
from typing import Any, cast

from savemend.analysis.module import Module
from savemend.analysis.tree import Question
from savemend.errors import Unreadable
from savemend.sources import reading
from savemend.sources.projects import Project
from savemend.sources.source import MEGABYTE, Source

# A tree takes about thirty times the memory of its text.
_PARSED_TEXT_KEPT = 6 * MEGABYTE
# One search reads all the text, and a table of words costs about this many searches to build.
_SEARCHES_BEFORE_TABLE = 35
_STEM = 8  # the names in one file tend to start alike, and those share a search
_LARGE_PROJECT = 8 * MEGABYTE
_IMPORTS_ANOTHER_FRAMEWORK = re.compile(r"\n(?:import|from) (?:torch|flax)\b")
_NOT_WORD = bytes(byte if chr(byte).isalnum() or byte == ord("_") or byte > 127 else ord(" ") for byte in range(256))


class Index:
    def __init__(self, project: Project, layer_bases: Iterable[str] = (), keras: int | None = None) -> None:
        self.project = project
        self.keras = keras  # the target generation, if it is known
        self.layer_bases = frozenset(layer_bases)
        self.memo: dict[Hashable, Any] = {}
        self.summaries: dict[Hashable, Any] = {}
        self.file_summaries: dict[Path, dict[Hashable, Any]] = {}
        self._sources: dict[Path, Source | Unreadable] = {}
        self._modules: dict[Path, Module] = {}
        self._parsed_size = 0
        self._mentions: dict[str, list[Path]] = {}
        self._with_stem: dict[str, list[tuple[Path, str]]] = {}

    def updated(self, sources: Mapping[Path, Source | Unreadable]) -> "Index":
        """The index of the same project with other contents for some files."""
        index = Index(self.project, self.layer_bases, self.keras)
        index._sources = {**self._sources, **sources}
        index.file_summaries = {path: known for path, known in self.file_summaries.items() if path not in sources}
        return index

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
        texts = [(path, self.text(path)) for path in self.project.files]
        if sum(len(text) for _, text in texts) <= _LARGE_PROJECT:
            return texts
        return [(path, text) for path, text in texts if not _is_of_another_framework(text)]

    def module(self, path: Path) -> Module:
        module = self._modules.pop(path, None)
        if module is None:
            module = Module(self.source(path), self)
            self._parsed_size += len(module.source.text)
        self._modules[path] = module
        return module

    def modules(self, paths: Iterable[Path]) -> Iterator[Module]:
        """Those of `paths` that can be parsed."""
        for path in paths:
            try:
                yield self.module(path)
            except Unreadable:
                continue

    def mentioning(self, word: str, pattern: str | None = None) -> list[Path]:
        """The files that contain `word` as a whole word and, if it is given, match `pattern`."""
        if word not in self._mentions:
            self._mentions[word] = self._search(word)
        return _matching(self, word, pattern) if pattern else self._mentions[word]

    def forget(self) -> None:
        """Call between files, when nothing refers to a node any more."""
        self.memo.clear()
        while self._parsed_size > _PARSED_TEXT_KEPT:
            oldest = self._modules.pop(next(iter(self._modules)))
            self._parsed_size -= len(oldest.source.text)
            oldest.release()

    def _search(self, word: str) -> list[Path]:
        stem = word[:_STEM]
        if stem not in self._with_stem:
            if len(self._with_stem) >= _SEARCHES_BEFORE_TABLE:
                return self._files_by_word.get(word.encode(), [])
            self._with_stem[stem] = [(path, text) for path, text in self.texts if stem in text]
        # With the word first, the search runs at the speed of a plain `find`.
        whole = re.compile(rf"{re.escape(word)}(?<!\w{re.escape(word)})(?!\w)")
        return [path for path, text in self._with_stem[stem] if word in text and whole.search(text)]

    @cached_property
    def _files_by_word(self) -> dict[bytes, list[Path]]:
        table = defaultdict(list)
        for path, text in self.texts:
            for word in set(text.encode(errors="replace").translate(_NOT_WORD).split()):
                table[word].append(path)
        return table

    def exists(self, path: Path) -> bool:
        return _exists(self, path)


def _is_of_another_framework(text: str) -> bool:
    return _IMPORTS_ANOTHER_FRAMEWORK.search(text) is not None and "keras" not in text and "tensorflow" not in text


def summary(question: Question) -> Question:
    """Memoise a question about a project for the whole run. Its answer must hold no syntax nodes."""

    @wraps(question)
    def ask(index: Index, *arguments: Hashable) -> object:
        key = (question.__module__, question.__name__, arguments)
        if key not in index.summaries:
            index.summaries[key] = question(index, *arguments)
        return index.summaries[key]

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
def _matching(index: Index, word: str, pattern: str) -> list[Path]:
    return [path for path in index.mentioning(word) if re.search(pattern, index.text(path))]


@summary
def _exists(index: Index, path: Path) -> bool:
    return os.path.exists(path)
