"""Which notebooks and modules pass model files to each other."""

import ast
import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from savemend.facts.paths import path_matching
from savemend.facts.paths.path_text import ANY
from savemend.facts.saving import accesses
from savemend.facts.saving.accesses import WRITES, Access, Act
from savemend.project.index import Index, per_source
from savemend.syntax.tree import module_of

_GLOB = re.compile(r"[\w./*-]*\*[\w./*-]*\.(?:h5|hdf5?|keras|ckpt|index|pb)\b")


class _Files(NamedTuple):
    written: set[str]
    taken: set[str]  # what it reads without having written it


class Sharing:
    def __init__(self, index: Index) -> None:
        self._index = index
        by_file = defaultdict(list)
        for access in accesses.of_named_files(index):
            by_file[module_of(access.call).path].append(access)
        self._files = {path: _files_of(found) for path, found in by_file.items()}
        self._partners: dict[Path, set[Path]] = defaultdict(set)
        for reader, writer in self._handovers():
            self._partners[reader].add(writer)
            self._partners[writer].add(reader)

    def partners(self, path: Path) -> set[Path]:
        """The files that read what this one writes, or write what it reads."""
        return self._partners.get(path, set())

    def onlookers(self, writer: Path) -> set[Path]:
        """The notebooks that may use what a file writes: by its name, by a glob, or by a path that can't be known."""
        written = self._files[writer].written if writer in self._files else ()
        return {path for text in written for path in self._index.notebooks if self._may_use(path, text)}

    def _handovers(self) -> Iterator[tuple[Path, Path]]:
        writers = defaultdict(list)
        for path, files in self._files.items():
            for text in files.written:
                writers[text].append(path)
        for reader, files in self._files.items():
            sources = (text for taken in files.taken for text in writers if _is_source_of(text, taken))
            yield from ((reader, writer) for text in sources for writer in writers[text])

    def _may_use(self, notebook: Path, text: str) -> bool:
        written, taken = self._files.get(notebook, ((), ()))
        if any(map(path_matching.is_vague, taken)):
            return True
        magics, globs = _magics_and_globs(self._index, notebook)
        if any(path_matching.globs(glob, text) for glob in globs):
            return True
        name = path_matching.keyword_of(path_matching.stem_of(text))
        if not (name and any(name in string for string in (magics, *self._index.summary(notebook).strings))):
            return False
        if any(path_matching.may_be_same(text, own) for own in written):
            return False
        if re.search(r"[${]", magics) and path_matching.suffix_of(text) in magics:  # IPython may fill the name in
            return True
        # A word such as `model` is a path only to a shell.
        searched = _strings(self._index, notebook) if re.search(r"[./]", text.strip("./")) else []
        return any(map(re.compile(path_matching.as_regex(text)).search, [magics, *searched]))


@per_source
def _magics_and_globs(index: Index, notebook: Path) -> tuple[str, list[str]]:
    magics = "\n".join(command.text for command in index.source(notebook).commands)
    words = (word for text in (magics, *index.summary(notebook).strings) for word in text.split() if "*" in word)
    return magics, [glob for word in words for glob in _GLOB.findall(word)]


@per_source
def _strings(index: Index, notebook: Path) -> list[str]:
    """With each f-string in one piece too."""
    formatted = (string.values for module in index.modules([notebook]) for string in module.all(ast.JoinedStr))
    whole = ("".join(str(p.value) if isinstance(p, ast.Constant) else "{}" for p in pieces) for pieces in formatted)
    return [*index.summary(notebook).strings, *whole]


def _files_of(found: list[Access]) -> _Files:
    """`found` is in the order of the code."""
    files = _Files(set(), set())
    for access in found:
        for text in (each.text for each in access.spellings):
            text = f"{text}/{ANY}" if access.act is Act.LATEST else text
            is_vague = path_matching.is_vague(text)
            if access.act in WRITES:
                files.written.add(text)
            elif not any(is_vague or text == own or _is_source_of(own, text) for own in files.written):
                files.taken.add(text)
    return files


def _is_source_of(written: str, read: str) -> bool:
    folder = written.rpartition("/")[0]
    is_latest_in_folder = read.endswith(f"/{ANY}") and path_matching.may_be_same(folder, read.removesuffix(f"/{ANY}"))
    return is_latest_in_folder or path_matching.may_be_same(written, read)
