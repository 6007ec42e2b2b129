"""A load that raises hides the faults that would spoil it silently, so its fix is safe only if theirs are made too."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

from savemend.engine.findings import Finding
from savemend.facts.saving import saved_models
from savemend.project import suites
from savemend.project.index import Index
from savemend.rules import AtLoad

# Saved models, by their place in `saved_models.in_project`, which no safe fix changes. None stands for any.
_Models = frozenset[int] | None


class _Silent(NamedTuple):
    finding: Finding
    models: _Models


class Masks:
    """The silent faults that a run of safe fixes leaves, and the fixes that would uncover them."""

    def __init__(self, index: Index, found: Sequence[Finding], is_fixed: Callable[[Finding], bool]) -> None:
        """`found` has every silent fault of the project, and `is_fixed` says which this run mends."""
        loud = [finding for finding in found if finding.at_load.is_loud]
        silent = [_Silent(f, _holding(index, f)) for f in found if loud and f.at_load.is_silent]
        # Older files stay wrong. Such a fault is kept beside the error, or a second run would see the error alone.
        openers = [finding for finding in loud if finding.at_load is AtLoad.RAISES]
        lasting = (each for each in silent if each.finding.at_load is AtLoad.FILE_WRONG)
        self._in_old_files = [each for each in lasting if any(_is_hidden_by(index, each, error) for error in openers)]
        self._left = [each for each in silent if not is_fixed(each.finding) or each in self._in_old_files]

    def leave(self, findings: Iterable[Finding]) -> None:
        """Note silent faults that fixing turned out to leave."""
        self._left += [_Silent(finding, None) for finding in findings]

    def marked(self, index: Index, finding: Finding) -> Finding:
        """`finding`, with its fix made unsafe if that would let a model load wrong."""
        caveat = self._caveat(index, finding) if finding.fix and self._left else ""
        if not (finding.fix and caveat):
            return finding
        return replace(finding, fix=replace(finding.fix, safety="unsafe", summary=f"{finding.fix.summary} {caveat}"))

    def _caveat(self, index: Index, finding: Finding) -> str:
        if any(old.path == finding.path and old.message == finding.message for old, _ in self._in_old_files):
            return "Files written before keep the fault, and would load wrong once the other fixes let them load."
        if not finding.at_load.is_loud:
            return ""
        for fault, _ in (each for each in self._left if _is_hidden_by(index, each, finding)):
            line, _, cell = fault.start
            place = f"{fault.path.name}:cell {cell}:{line}" if cell else f"{fault.path.name}:{line}"
            return f"With the error gone, the model may load wrong because of the `{fault.rule}` fault at {place}."
        return ""


def _holding(index: Index, finding: Finding) -> _Models:
    models, (path, line, _) = saved_models.in_project(index), finding.involved[0]
    if index.presumes_saves or any(model.is_open and model.kinds for model in models):
        return None
    return frozenset(number for number, model in enumerate(models) if model.kinds and model.has(path, line))


def _is_hidden_by(index: Index, silent: _Silent, error: Finding) -> bool:
    path = silent.finding.path
    is_other_notebook = path in index.notebooks and path not in index.around(error.path).notebooks
    if is_other_notebook or (suites.is_test_file(index, path) and not suites.is_test_file(index, error.path)):
        return False
    # A loss, say, is no part of the model that it keeps from loading.
    models = _holding(index, error)
    return silent.models is None or bool(silent.models & models if models else silent.models)
