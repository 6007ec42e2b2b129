"""Applies one round of fixes in memory, and refuses those that would break a file."""

import ast
import warnings
from pathlib import Path
from typing import NamedTuple

from savemend.editing import layout
from savemend.editing.fixes import Batch, Fix, Shift, replacements
from savemend.engine.findings import Finding
from savemend.errors import Unreadable
from savemend.project.index import Index
from savemend.sources.changes import Change, ChangeSet
from savemend.sources.projects import Project
from savemend.sources.source import Replacement, Source


class Round(NamedTuple):
    chosen: list[tuple[Finding, Fix]]
    sources: dict[Path, Source]
    shifts: dict[Path, Shift]


class _Broken(Exception):
    def __init__(self, path: Path, reason: str) -> None:
        super().__init__(reason)
        self.path = path


def apply_together(index: Index, wanted: list[Finding], refused: dict[Fix, str]) -> Round:
    """Apply every fix that doesn't overlap an earlier one. Those that break a file are added to `refused`."""
    while True:
        batch = Batch()
        chosen = [(f, f.fix) for f in wanted if f.fix and f.fix not in refused and batch.add(f.fix)]
        try:
            return Round(chosen, *_apply(index, batch))
        except _Broken as broken:
            suspects = [fix for _, fix in chosen if broken.path in fix.paths]
        if culprits := {fix: reason for fix in suspects if (reason := _fails_alone(index, fix))}:
            refused.update(culprits)
        else:  # they only break the file together, so let all but the first wait
            wanted = [finding for finding in wanted if finding.fix not in suspects[1:]]


class Preview:
    """Works out, when called, what one fix alone would change. That is nothing if it can't be applied."""

    def __init__(self, index: Index, fix: Fix) -> None:
        self._root, self._fix = index.project.root, fix
        self._sources = {path: index.source(path) for path in fix.paths}

    def __call__(self) -> ChangeSet:
        try:
            changed = _apply_alone(Index(Project(self._root)).updated(self._sources), self._fix)
        except _Broken:
            return ()
        return tuple(Change(self._sources[path], new) for path, new in sorted(changed.items()))


def _fails_alone(index: Index, fix: Fix) -> str | None:
    try:
        _apply_alone(index, fix)
    except _Broken as broken:
        return f"{broken}. Make the change by hand: {fix.summary}"
    return None


def _apply_alone(index: Index, fix: Fix) -> dict[Path, Source]:
    batch = Batch()
    batch.add(fix)
    return _apply(index, batch)[0]


def _apply(index: Index, batch: Batch) -> tuple[dict[Path, Source], dict[Path, Shift]]:
    sources, shifts = {}, {}
    for path, edits in batch.edits.items():
        old = index.source(path)
        index.forget()
        try:
            if batch.is_verbatim:
                spliced = [Replacement(edit.start, edit.end, edit.text) for edit in edits]
            else:
                spliced = old.fitted(replacements(old.text, edits))
                spliced = (
                    spliced if all(map(layout.adds_lines, spliced)) else layout.tidied(index.module(path), spliced)
                )
            sources[path], shifts[path] = old.spliced(spliced), Shift(spliced)
        except (Unreadable, ValueError) as error:
            raise _Broken(path, f"{path.name} can't be rewritten: {error}") from None
        if not _compiles(sources[path]) and (_compiles(old) or not _compiles(sources[path], ast.PyCF_ONLY_AST)):
            blame = "" if batch.is_verbatim else ", which is a bug in savemend"
            raise _Broken(path, f"the rewritten {path.name} would not compile{blame}")
    return sources, shifts


def _compiles(source: Source, flags: int = 0) -> bool:
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            compile(source.text, source.path.name, "exec", flags, dont_inherit=True)
    except (SyntaxError, ValueError, RecursionError):
        return False
    return True
