"""What a report says of a migration's baseline, its requirements, and the way on from a failure."""

from collections.abc import Iterator

from savemend.sources.changes import relative
from savemend.sources.repinning import Repin
from savemend_workflows.outcome import Outcome


def baseline(outcome: Outcome) -> str | None:
    """Why the old code's run proves less than it should, if it does."""
    if not (outcome.migration and outcome.verification):
        return None
    if outcome.migration.without_baseline:
        return f"The old code was not run. {outcome.migration.without_baseline}"
    old = outcome.verification.runs[0]
    if old.exit_code != 0:
        return "The old code fails on its own Keras, so only the models that it made until then could be compared."
    if old.status == "failed":
        return "The old code runs to its end, but a check of its saves failed."
    return None


def pins(outcome: Outcome) -> Iterator[tuple[str, str]]:
    """The place of each, and what became of it."""
    for pin in outcome.migration.pins if outcome.migration else ():
        yield f"{relative(pin.path, outcome.cwd)}:{pin.line}", _change(pin)


def trained_files(outcome: Outcome) -> Iterator[str]:
    if outcome.migration:
        from savemend_workflows.reports.model_files import proof  # here, so that `check` doesn't pay for h5py

        for each in outcome.migration.converted:
            yield f"{relative(each.old, outcome.cwd)} is now also {relative(each.new, outcome.cwd)}: {proof(each)}"
            yield from each.notes
        yield from (f"Not converted yet: `{command}`" for command in outcome.migration.to_convert)


def way_on(outcome: Outcome) -> str:
    """For a run that still fails."""
    if outcome.ending == "out-of-runs":
        return f"There is a fix to try, but the {outcome.runs} runs are spent. Raise --max-runs."
    assert outcome.verification
    run = outcome.verification.runs[-1]
    if cause := next(filter(None, (outcome.causes.get((run.label, problem)) for problem in run.problems[:1])), None):
        return cause.help
    return "No rule has a fix for this. Mend it by hand, and run the same command again."


def _change(pin: Repin) -> str:
    if pin.obstacle:
        return f"Change `{pin.old}`{f' to `{pin.new}`' * bool(pin.new)} by hand: {pin.obstacle}."
    return f"`{pin.old}` becomes `{pin.new}`." if pin.new else f"`{pin.old}` is no longer needed."
