"""What verification saw, for people."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from savemend.engine.findings import Finding
from savemend.sources.changes import relative
from savemend_verifier.results import Check, Problem, Run, Save, Verdict, Verification
from savemend_workflows.outcome import Outcome
from savemend_workflows.reports.ledger import EQUIVALENCES
from savemend_workflows.reports.terminal import Terminal, Tone, counted

_RUN_TITLES = {"before": "Old code", "after": "New code"}
_MEANINGS: dict[Verdict, tuple[Tone, str]] = {
    "passed": ("good", "The command saved, and no check failed."),
    "fixed": ("good", "The old code fails, and the new code passes."),
    "already-passing": ("good", "The new code passes, but this run did not show the old code to fail."),
    "failed": ("bad", "A save, or a check of it, failed."),
    "regressed": ("bad", "The old code passes, and the new code fails."),
    "still-failing": ("bad", "The new code does not pass either."),
    "inconclusive": ("unsure", "The command failed after its training was cut short. Try --full-training."),
    "not-exercised": ("unsure", "The command saved nothing, so nothing was verified."),
}
_ON_KERAS_3: dict[Verdict, str] = {
    "passed": "The command passes on Keras 3.",
    "failed": "The command does not pass on Keras 3 yet.",
    "not-exercised": "The command ran to its end on Keras 3, but it ran no model that could be checked.",
}


def describe(verification: Verification, outcome: Outcome, terminal: Terminal) -> str:
    lines = [line for run in verification.runs for line in (*_run(run, outcome, terminal), "")]
    if verification.comparisons:
        lines += [terminal.paint("Old against new:", "strong"), *_comparisons(verification.comparisons, terminal), ""]
    tone = _MEANINGS[verification.verdict][0]
    return (
        "\n".join(
            [*lines, terminal.paragraph(f"Verdict: {verification.verdict}.", _meaning(verification, outcome), tone)]
        )
        + "\n"
    )


def _meaning(verification: Verification, outcome: Outcome) -> str:
    run = verification.runs[-1]
    kinds = {problem.kind for problem in run.problems}
    if verification.verdict == "inconclusive" and "timed-out" in kinds:
        return "The run did not finish in time. Try a longer --timeout."
    if kinds == {"not-checked"}:
        return "The command saved, but the contents of a save could not be checked."
    if verification.verdict == "inconclusive" and "write-denied" in kinds:
        return "The command failed after a write was denied. If it needs that write, use --allow-write."
    if verification.verdict == "failed" and kinds == {"command-failed"} and not outcome.migration:
        return "The command failed outside any save."
    if kinds == {"old-file-harmed"}:
        return "The new code saves and loads its own files, but not those that the old code saved."
    if outcome.migration and verification.verdict == "failed" and verification.runs[-1].exit_code == 0:
        return "The command runs to its end on Keras 3, but a check or a comparison failed."
    sentences = [(outcome.migration and _ON_KERAS_3.get(verification.verdict)) or _MEANINGS[verification.verdict][1]]
    if verification.equivalence:
        if verification.verdict == "already-passing" and verification.runs[0].status == "passed":
            sentences = ["The old code passes in its environment, and the new code in its own."]
        sentences.append(EQUIVALENCES[verification.equivalence])
    if verification.passed:
        if missing := sum(check.outcome == "not-made" for save in run.saves for check in save.checks):
            sentences.append(f"{counted(missing, 'check')} could not be made.")
        if any(check.name == "old-files-load" and check.outcome == "failed" for check in verification.comparisons):
            sentences.append("Some files that the old code saved no longer load in full.")
    return " ".join(sentences)


def _run(run: Run, outcome: Outcome, terminal: Terminal) -> Iterator[str]:
    title = f"{_RUN_TITLES.get(run.label, 'Run')}: {run.status}"
    yield terminal.paragraph(title, f"({_runtime(run)})", _MEANINGS[run.status][0])
    for save in run.saves:
        yield from _save(save, outcome, terminal)
    # One fault shows in each save that the program makes.
    faults = defaultdict(list)
    for problem in run.problems:
        faults[_place(problem, outcome) or problem.message, problem.kind].append(problem)
    for problem, *others in faults.values():
        message = problem.message + (f" (and {len(others)} more at this line)" if others else "")
        yield terminal.paragraph(f"{_place(problem, outcome)}{problem.kind}:", message, "bad", "  ")
        if cause := outcome.causes.get((run.label, problem)):
            yield terminal.paragraph(f"The rule {cause.rule}", _remedy(cause, run, outcome), "strong", "    ")
    yield from (terminal.paragraph("note:", note, "faint", "  ") for note in run.notes)
    if run.status != "passed":
        yield terminal.paragraph("log:", str(run.log), "faint", "  ")


def _remedy(cause: Finding, run: Run, outcome: Outcome) -> str:
    if cause.fix is None:
        return f"reports this, but has no automatic fix: {cause.advice}"
    is_unsafe = cause.fix.safety == "unsafe"
    if outcome.command != "verify":
        return "fixes this, with --unsafe." if is_unsafe else "fixes this."
    is_keras_3 = bool(run.runtime and run.runtime.keras and not run.runtime.keras.startswith("2."))
    return f"fixes this: savemend fix --select {cause.rule}{' --keras 3' * is_keras_3}{' --unsafe' * is_unsafe}"


def _save(save: Save, outcome: Outcome, terminal: Terminal) -> Iterator[str]:
    """One line for a save. Once a check has failed, the run's problems say the rest."""
    what = _place(save, outcome) + (f"{save.call} to {save.target}" if save.is_real else f"the model {save.target}")
    if failed := _names(save.checks, "failed"):
        yield terminal.paragraph("failed", f"{what} ({failed})", "bad", "  ")
        return
    if save.gap:
        yield terminal.paragraph("unknown", what, "unsure", "  ")
    else:
        yield terminal.paragraph("passed", f"{what} ({_names(save.checks, 'passed')})", "good", "  ")
    yield from _remarks(save.checks, terminal)


def _comparisons(checks: Iterable[Check], terminal: Terminal) -> Iterator[str]:
    by_target = defaultdict(list)
    for check in checks:
        by_target[check.target].append(check)
    for target, alike in by_target.items():
        passed = _names(alike, "passed")
        if target:
            yield terminal.paragraph(f"{target}:", f"passed {passed}" if passed else "", "strong", "  ").rstrip()
        yield from _remarks(alike, terminal, "    " if target else "  ")


def _remarks(checks: Iterable[Check], terminal: Terminal, indent: str = "    ") -> Iterator[str]:
    """The checks that have more to say than their name, with those of one reason on one line."""
    names = defaultdict(list)
    for check in checks:
        if check.reason:
            names[check.outcome, check.reason].append(check.name)
    for (result, reason), alike in names.items():
        label = f"{', '.join(dict.fromkeys(alike))} {result.replace('-', ' ')}:"
        yield terminal.paragraph(label, reason, "bad" if result == "failed" else "unsure", indent)


def _names(checks: Iterable[Check], result: str) -> str:
    return ", ".join(dict.fromkeys(check.name for check in checks if check.outcome == result))


def _place(thing: Save | Problem, outcome: Outcome) -> str:
    if thing.path is None:
        return ""
    parts = [relative(thing.path, outcome.cwd), thing.cell and f"cell {thing.cell}", thing.line]
    return ":".join(str(part) for part in parts if part) + ": "


def _runtime(run: Run) -> str:
    if run.runtime is None:
        return "TensorFlow was not imported"
    keras = f"Keras {run.runtime.keras}" if run.runtime.keras else "no Keras"
    build = "with" if run.runtime.cuda_build else "without"
    return f"TensorFlow {run.runtime.tensorflow} built {build} CUDA, {keras}, on the {run.runtime.device}"
