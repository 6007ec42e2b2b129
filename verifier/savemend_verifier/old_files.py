"""Decides which of the things that befall the old code's files must fail the new code."""

from dataclasses import replace

from savemend_verifier.judging import ComparisonKey
from savemend_verifier.results import Problem, Run
from savemend_verifier.running import Outcome

KIND = "old-file-harmed"
_LOADED_WRONG = {"weight-not-saved", "weight-not-restored", "state-not-saved", "outputs-differ", "setting-not-saved"}


def judge(run: Run, before: Outcome, after: Outcome, *, is_across: bool) -> Run:
    """`run` is that of the new code. It fails if a file of the old code fares worse with it than it may."""
    problems = []
    for key, fate in after.old_file_fates.items():
        old = after.counterparts[key][0] if is_across else key
        save, faults = after.saves_by_key[key], before.faults.get(old, set())
        # Keras 3 reads few of Keras 2's formats, and a fix that changes the format says so.
        is_other_format = is_across or save.format != before.saves_by_key[old].format
        is_harm = {
            "misplaced": True,
            "incomplete": "weight-not-saved" not in faults,
            "different": faults.isdisjoint(_LOADED_WRONG),
            "refused": not (faults or is_other_format),
        }[fate]
        if is_harm:
            reason = after.comparisons[ComparisonKey(key, "old-files-load")].reason
            remark = ", which had lost nothing" if fate == "refused" else ""
            message = f"the rewrite harms {save.target!r}{remark}: {reason}"
            if is_across:
                message = f"on Keras 3, {reason}. Keep that file from the new code, and carry its weights over"
            problems.append(Problem(KIND, message, save.path, save.line, save.cell))
    return replace(run, status="failed", problems=(*run.problems, *problems)) if problems else run
