"""Outcomes that would take a run of TensorFlow to come by."""

from savemend_verifier.results import Problem, Run, Verification
from savemend_workflows.outcome import Outcome


def failed_verification(folder, message, label="current"):
    problem = Problem("save-failed", message, folder / "train.py", 9)
    run = Run(label, "failed", None, 1, (), (problem,), (), folder / "log")
    return Outcome("verify", folder, verification=Verification("failed", (run,)))
