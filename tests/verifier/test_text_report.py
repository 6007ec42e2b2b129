"""How a verification reads."""

from pathlib import Path

import pytest

from savemend_verifier.results import Check, Problem, Run, Runtime, Save, Verification
from savemend_workflows.outcome import Outcome
from savemend_workflows.reports.terminal import Terminal
from savemend_workflows.reports.text_verification import describe

ROOT = Path("/project")
SAVED = Check("save", "passed")


def save(target, *checks):
    return Save("Model.save", "keras", target, (SAVED, *checks), ROOT / "train.py", 9)


def run(label, status, saves=(), problems=()):
    return Run(label, status, Runtime("2.22.0", "3.16.0", "CPU", False), 0, saves, problems, (), Path("/logs/run.log"))


def lines(*arguments):
    return describe(Verification(*arguments), Outcome("verify", ROOT), Terminal()).splitlines()


def test_one_fault_in_many_saves_is_told_once():
    checks = (Check("variables", "failed", "lost"), Check("reload", "not-made", "weights are missing"))
    problems = tuple(Problem("weight-not-saved", f"missing from {n}", ROOT / "layers.py", 4) for n in "ab")
    assert lines("failed", (run("current", "failed", (save("a", *checks), save("b", *checks)), problems),)) == [
        "Run: failed (TensorFlow 2.22.0 built without CUDA, Keras 3.16.0, on the CPU)",
        "  failed train.py:9: Model.save to a (variables)",
        "  failed train.py:9: Model.save to b (variables)",
        "  layers.py:4: weight-not-saved: missing from a (and 1 more at this line)",
        "  log: /logs/run.log",
        "",
        "Verdict: failed. A save, or a check of it, failed.",
    ]


def test_a_pass_says_what_it_did_not_show():
    saves = (save("a", Check("cpu-reload", "not-made", "random"), Check("batch-size", "not-made", "random")),)
    comparisons = (Check("same-outputs", "passed", None, "a"), Check("old-files-load", "failed", "no gain", "a"))
    assert lines("fixed", (run("before", "failed"), run("after", "passed", saves)), comparisons)[4:] == [
        "  passed train.py:9: Model.save to a (save)",
        "    cpu-reload, batch-size not made: random",
        "",
        "Old against new:",
        "  a: passed same-outputs",
        "    old-files-load failed: no gain",
        "",
        "Verdict: fixed. The old code fails, and the new code passes. 2 checks could not be made. "
        "Some files that the old code saved no longer load in full.",
    ]


def test_a_save_that_was_not_checked_does_not_read_as_passed():
    saves = (save("a", Check("variables", "not-made", "graph mode")),)
    text = lines("inconclusive", (run("current", "inconclusive", saves, (Problem("not-checked", "graph mode"),)),))
    assert text[1] == "  unknown train.py:9: Model.save to a"
    assert text[-1].endswith("the contents of a save could not be checked.")


@pytest.mark.parametrize(("kind", "option"), [("timed-out", "--timeout"), ("command-failed", "--full-training")])
def test_an_inconclusive_run_points_to_the_option_that_helps(kind, option):
    verdict = lines("inconclusive", (run("current", "inconclusive", problems=(Problem(kind, "it ended"),)),))[-1]
    assert verdict.endswith(f"{option}.")
