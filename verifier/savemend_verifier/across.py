"""Judges the old code in its environment against the new code in another."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from savemend_verifier.judging import ComparisonKey
from savemend_verifier.results import Check, Equivalence, Problem, Run
from savemend_verifier.running import Outcome

PROBLEM_KINDS = {"same-weights": "weights-changed", "same-outputs": "outputs-changed"}
COMPARISONS = (*PROBLEM_KINDS, "old-files-load")


def judge(before: Outcome, after: Outcome, repeat_old_code: Callable[[], Outcome]) -> tuple[Run, tuple[Check, ...]]:
    """The new code's run, failed if its models are not the old ones, and all the comparisons."""
    comparisons, problems = dict(after.comparisons), []
    differing = [key for key, check in comparisons.items() if key.name in PROBLEM_KINDS and check.outcome == "failed"]
    control = repeat_old_code() if differing else before
    for key in differing:
        check, save = comparisons[key], after.saves_by_key[key.save]
        reason = f"the model {'saved to ' * save.is_real}{save.target!r} {check.reason}"
        if doubt := _doubt(key, after, control):
            comparisons[key] = replace(check, outcome="not-made", reason=f"{reason}; but {doubt}")
        else:
            comparisons[key] = replace(check, reason=reason)
            place = after.places.get(key) or (save.path, save.line, save.cell)
            problems.append(Problem(PROBLEM_KINDS[key.name], f"after the rewrite, {reason}", *place))
    trainings = []
    for key_of_training, (check, problem) in after.trainings.items():
        if check.outcome == "failed":
            repeated = repeat_old_code().trainings.get(key_of_training)
            if repeated and repeated[0].outcome == "failed":
                check = replace(check, outcome="not-made", reason="the old code trains otherwise from run to run too")
            else:
                problems.append(problem)
        trainings.append(check)
    run = replace(after.run, status="failed", problems=(*after.run.problems, *problems)) if problems else after.run
    run = replace(run, notes=(*run.notes, *_same_generation(before.run, run)))
    return run, (*comparisons.values(), *trainings, *_unpaired(before, after))


def equivalence(comparisons: tuple[Check, ...]) -> Equivalence:
    checks = [check for check in comparisons if check.name in (*PROBLEM_KINDS, "same-training")]
    if any(check.outcome == "failed" for check in checks):
        return "different"
    if not any(check.name == "same-outputs" and check.outcome == "passed" for check in comparisons):
        return "not-shown"
    return "same" if all(check.outcome == "passed" and not check.reason for check in checks) else "same-in-part"


def _doubt(key: ComparisonKey, after: Outcome, control: Outcome) -> str | None:
    """Why a difference may not be the rewrite's doing."""
    old, is_sure = after.counterparts[key.save]
    if not is_sure and len(after.counterparts) < len(after.saves_by_key):
        return "the new code saves more models than the old, so this one may have been held against another"
    for save, (partner, _) in control.counterparts.items():
        # Only a difference that was seen excuses the new code. A second run that fell short does not.
        repeated = [control.comparisons.get(ComparisonKey(save, name)) for name in {key.name, "same-weights"}]
        if partner == old and any(check and check.outcome == "failed" for check in repeated):
            return "the old code does not repeat itself from run to run either, even with the same weights"
    return None


def _unpaired(before: Outcome, after: Outcome) -> Iterator[Check]:
    reasons: Sequence[tuple[str | None, str]]
    if not before.run.saves:
        ending = "did not run as far as a save" if before.run.status != "not-exercised" else "saved nothing"
        reasons = [(None, f"the old code {ending}, so there is nothing to compare with")]
    elif not after.run.saves:
        reasons = [(None, "the new code reached no save")]
    else:
        paired = {old for old, _ in after.counterparts.values()}
        reasons = [
            (save.target, "the old code left no model to compare with this save")
            for key, save in after.saves_by_key.items()
            if key not in after.counterparts
        ] + [
            (save.target, "the old code made this save, and no save of the new code was paired with it")
            for key, save in before.saves_by_key.items()
            if key not in paired
        ]
    for target, reason in reasons:
        yield from (Check(name, "not-made", reason, target) for name in COMPARISONS)
    for key in after.counterparts:
        due = COMPARISONS if after.saves_by_key[key].is_real else PROBLEM_KINDS
        missing = [name for name in due if ComparisonKey(key, name) not in after.comparisons]
        target = after.saves_by_key[key].target
        yield from (Check(name, "not-made", "the process ended during the comparison", target) for name in missing)


def _same_generation(before: Run, after: Run) -> Iterator[str]:
    old, new = (run.runtime and run.runtime.keras and run.runtime.keras.partition(".")[0] for run in (before, after))
    if old and old == new:
        yield f"both commands ran on Keras {old}, so this shows nothing about the other generation"
