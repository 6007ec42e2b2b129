"""What a pull request's reader needs of an outcome, as plain values.

The bot's artifact holds these as JSON, so fields may be added, with a default, and none may go. See docs/ci.md.
"""

from collections.abc import Iterator
from dataclasses import dataclass

from savemend.editing.fixes import Safety
from savemend.engine.findings import Finding
from savemend.sources.changes import relative
from savemend_verifier import results
from savemend_verifier.results import Equivalence, Status, Verdict
from savemend_workflows.outcome import Outcome
from savemend_workflows.reports import migration


@dataclass(frozen=True)
class Entry:
    """A finding, fixed or not."""

    rule: str
    place: str
    message: str
    help: str
    fix: Safety | None
    exercised: bool | None = None
    from_evidence: bool = False  # whether it took a run to find


@dataclass(frozen=True)
class Remark:
    place: str | None
    message: str


@dataclass(frozen=True)
class Run:
    label: str
    status: Status
    runtime: str | None
    saves: tuple[Remark, ...]
    problems: tuple[Remark, ...]


@dataclass(frozen=True)
class Evidence:
    verdict: Verdict
    runs: tuple[Run, ...]
    comparisons: tuple[Remark, ...]  # of the old code with the new
    gaps: tuple[Remark, ...]  # the checks that could not be made, and the last run's notes
    equivalence: Equivalence | None = None  # of the old models and the new, with a baseline command

    @property
    def passed(self) -> bool:
        claims_to = results.Verification(self.verdict, ()).passed
        return claims_to and bool(self.runs) and self.runs[-1].status == "passed"


@dataclass(frozen=True)
class Account:
    fixes: tuple[Entry, ...]
    left: tuple[Entry, ...]
    skipped: tuple[Remark, ...]
    verification: Evidence | None
    migration: tuple[Remark, ...] = ()  # on its baseline and its requirements
    keeps_unproven: bool = False  # whether the fixes stand even if verification did not pass

    @property
    def has_failed(self) -> bool:
        return self.verification is not None and not self.verification.passed

    @property
    def is_withheld(self) -> bool:
        return self.has_failed and not self.keeps_unproven

    @property
    def is_clean(self) -> bool:
        return not (self.fixes or self.left or self.skipped or self.has_failed)


def account_of(outcome: Outcome) -> Account:
    fixes = outcome.fixed or outcome.withheld
    withheld = {(applied.finding.rule, applied.finding.span) for applied in outcome.withheld}
    left = outcome.left if outcome.command == "diff" else outcome.findings
    return Account(
        fixes=tuple(_entry(applied.finding, outcome, outcome.exercised.get(applied)) for applied in fixes),
        left=tuple(_entry(finding, outcome) for finding in left if (finding.rule, finding.span) not in withheld),
        skipped=tuple(
            Remark(place(relative(path, outcome.cwd), cell, None), why) for path, why, cell in outcome.skipped
        ),
        verification=_evidence(outcome.verification, outcome) if outcome.verification else None,
        migration=tuple(_migration(outcome)),
        keeps_unproven=outcome.migration is not None,
    )


def place(path: str, cell: int | None, line: int | None) -> str:
    return ":".join(str(part) for part in (path, cell and f"cell {cell}", line) if part)


def _migration(outcome: Outcome) -> Iterator[Remark]:
    if doubt := migration.baseline(outcome):
        yield Remark(None, doubt)
    yield from (Remark(*pin) for pin in migration.pins(outcome))
    yield from (Remark(None, line) for line in migration.trained_files(outcome))


def _entry(finding: Finding, outcome: Outcome, exercised: bool | None = None) -> Entry:
    where = place(relative(finding.path, outcome.cwd), finding.start.cell, finding.start.line)
    safety = finding.fix.safety if finding.fix else None
    return Entry(
        finding.rule, where, finding.message, finding.help, safety, exercised, finding in outcome.from_evidence
    )


def _evidence(verification: results.Verification, outcome: Outcome) -> Evidence:
    made = [check for check in verification.comparisons if check.outcome != "not-made"]
    return Evidence(
        verdict=verification.verdict,
        runs=tuple(_run(run, outcome) for run in verification.runs),
        comparisons=tuple(dict.fromkeys(Remark(check.target, _check(check)) for check in made)),
        gaps=tuple(dict.fromkeys(_gaps(verification, outcome))),
        equivalence=verification.equivalence,
    )


def _run(run: results.Run, outcome: Outcome) -> Run:
    runtime = None
    if run.runtime:
        keras = f"Keras {run.runtime.keras}" if run.runtime.keras else "no Keras"
        runtime = f"TensorFlow {run.runtime.tensorflow}, {keras}, {run.runtime.device}"
    saves = (Remark(_place_of(save, outcome), _save(save)) for save in run.saves)
    problems = (Remark(_place_of(each, outcome), _problem(each, run, outcome)) for each in run.problems)
    return Run(run.label, run.status, runtime, tuple(dict.fromkeys(saves)), tuple(dict.fromkeys(problems)))


def _problem(problem: results.Problem, run: results.Run, outcome: Outcome) -> str:
    cause = outcome.causes.get((run.label, problem))
    return f"{problem.kind}: {problem.message}" + (f" (the rule `{cause.rule}`)" if cause else "")


def _save(save: results.Save) -> str:
    parts = [f"`{save.call}` to `{save.target}`" if save.is_real else f"The model `{save.target}`, not saved"]
    for result in "failed", "passed":
        if names := dict.fromkeys(check.name for check in save.checks if check.outcome == result):
            parts.append(f"{result} {', '.join(names)}")
    return "; ".join(parts)


def _gaps(verification: results.Verification, outcome: Outcome) -> Iterator[Remark]:
    run = verification.runs[-1]
    checks = [(_place_of(save, outcome), check) for save in run.saves for check in save.checks]
    checks += [(check.target, check) for check in verification.comparisons]
    yield from (Remark(where, _check(check)) for where, check in checks if check.outcome == "not-made")
    yield from (Remark(None, note) for note in run.notes)


def _check(check: results.Check) -> str:
    return f"{check.name} {check.outcome.replace('-', ' ')}" + (f": {check.reason}" if check.reason else "")


def _place_of(thing: results.Save | results.Problem, outcome: Outcome) -> str | None:
    return place(relative(thing.path, outcome.cwd), thing.cell, thing.line) if thing.path else None
