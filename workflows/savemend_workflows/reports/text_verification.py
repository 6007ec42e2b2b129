"""What verification saw, for people."""

from collections.abc import Iterator
from pathlib import Path

from savemend.sources.changes import relative
from savemend_verifier.results import Check, Run, Verdict, Verification
from savemend_workflows.outcome import Outcome
from savemend_workflows.reports.terminal import Terminal, Tone, inert

_RUN_TITLES = {"before": "Old code", "after": "New code"}
_MEANINGS: dict[Verdict, tuple[Tone, str]] = {
    "passed": ("good", "The command saved, and no check of a save failed."),
    "fixed": ("good", "The old code fails, and the new code passes."),
    "already-passing": ("good", "The new code passes, but this run did not show the old code to fail."),
    "failed": ("bad", "A save, a check of it, or the command itself failed."),
    "regressed": ("bad", "The old code passes, and the new code fails."),
    "still-failing": ("bad", "The new code does not pass either."),
    "inconclusive": ("unsure", "The run was cut short. Try --full-training, or a longer --timeout."),
    "not-exercised": ("unsure", "The command saved nothing, so nothing was verified."),
}


def describe(verification: Verification, outcome: Outcome, terminal: Terminal) -> str:
    lines = [line for run in verification.runs for line in (*_run(run, outcome, terminal), "")]
    if verification.comparisons:
        lines += [terminal.paint("Old against new:", "strong"), *_checks(verification.comparisons, "  ", terminal), ""]
    tone, meaning = _MEANINGS[verification.verdict]
    return "\n".join([*lines, terminal.paragraph(f"Verdict: {verification.verdict}.", meaning, tone)]) + "\n"


def _run(run: Run, outcome: Outcome, terminal: Terminal) -> Iterator[str]:
    def place(path: Path | None, line: int | None) -> str:
        return "".join([relative(path, outcome.cwd), f":{line}" if line else "", ": "]) if path else ""

    title = f"{_RUN_TITLES.get(run.label, 'Run')}: {run.status}"
    yield terminal.paragraph(title, f"({_runtime(run)})", _MEANINGS[run.status][0])
    for save in run.saves:
        yield inert(f"  {place(save.path, save.line)}{save.call} to {save.target} ({save.format})")
        yield from _checks(save.checks, "    ", terminal, explain_failures=False)
    for problem in run.problems:
        yield terminal.paragraph(f"{place(problem.path, problem.line)}{problem.kind}:", problem.message, "bad", "  ")
        if cause := outcome.causes.get((run.label, problem)):
            remedy = "fixes this." if cause.fix else f"reports this, but has no automatic fix: {cause.advice}"
            yield terminal.paragraph(f"The rule {cause.rule}", remedy, "strong", "    ")
    yield from (terminal.paragraph("note:", note, "faint", "  ") for note in run.notes)
    if run.status != "passed":
        yield terminal.paragraph("log:", str(run.log), "faint", "  ")


def _runtime(run: Run) -> str:
    if run.runtime is None:
        return "TensorFlow was not imported"
    keras = f"Keras {run.runtime.keras}" if run.runtime.keras else "no Keras"
    build = "with" if run.runtime.cuda_build else "without"
    return f"TensorFlow {run.runtime.tensorflow} built {build} CUDA, {keras}, {run.runtime.device}"


def _checks(checks: tuple[Check, ...], indent: str, terminal: Terminal, explain_failures: bool = True) -> Iterator[str]:
    if passed := [check.name for check in checks if check.outcome == "passed"]:
        yield terminal.paragraph("passed:", ", ".join(dict.fromkeys(passed)), "good", indent)
    for check in checks:
        if check.outcome == "failed":
            reason = f": {check.reason}" if check.reason and explain_failures else ""
            yield terminal.paragraph("failed:", check.name + reason, "bad", indent)
        elif check.outcome == "not-made":
            yield terminal.paragraph("not made:", f"{check.name}: {check.reason}", "unsure", indent)
