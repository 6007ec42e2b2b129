"""The old code on Keras 2 against the new code on Keras 3."""

import pytest

from generations import KERAS2_COMMAND, KERAS3_COMMAND
from savemend_verifier.request import ShellCommand

pytestmark = pytest.mark.tensorflow


def across(project, program, rewritten=None):
    baseline = ShellCommand(f"{KERAS2_COMMAND} {program}")
    return project.verify(f"{KERAS3_COMMAND} {program}", rewritten, baseline=baseline)


def checks(verification, name):
    return {check.target.removesuffix(".weights.h5"): check for check in verification.comparisons if check.name == name}


def outcomes(verification, name):
    return {target: check.outcome for target, check in checks(verification, name).items()}


def test_faithful_ports_are_the_same_models(project):
    main = project.add_program("faithful_ports.py")
    # Neither a save's line nor its name need stay.
    rewritten = "import os\nimport sys\n" + main.read_text().replace('"reader"', '"renamed"')
    verification = across(project, main.name, {main: rewritten})
    before, after = verification.runs
    assert (before.runtime.keras[0], after.runtime.keras[0]) == ("2", "3")
    assert [problem.kind for problem in before.problems] == ["weight-not-saved", "state-not-saved"]
    assert "what adapt() taught the StringLookup" in before.problems[1].message
    everything = dict.fromkeys(["convolutional", "whole.keras", "whole", "renamed", "tabular.keras"], "passed")
    assert outcomes(verification, "same-weights") == outcomes(verification, "same-outputs") == everything
    assert (verification.verdict, verification.equivalence) == ("fixed", "same")

    lost = dict.fromkeys(["whole.keras", "renamed", "tabular.keras"], "failed")
    assert outcomes(verification, "old-files-load") == everything | lost
    reason = checks(verification, "old-files-load")["renamed"].reason
    assert "'reader.ckpt' (checkpoint) no longer loads" in reason and "savemend-" not in reason


def test_unfaithful_ports_fail_even_with_nothing_to_rewrite(project):
    main = project.add_program("unfaithful_ports.py")
    verification = across(project, main.name)
    assert (verification.verdict, verification.equivalence) == ("regressed", "different")
    weights, outputs = outcomes(verification, "same-weights"), outcomes(verification, "same-outputs")
    assert {name: (weights[name], outputs[name]) for name in weights} == {
        "activation": ("passed", "failed"),
        "faint": ("passed", "failed"),
        "noisy": ("passed", "failed"),
        "noisy-same": ("passed", "passed"),
        "vocabulary": ("passed", "failed"),
        "bias": ("failed", "not-made"),
        "frozen": ("failed", "passed"),
        "auxiliary": ("failed", "passed"),
        "extra": ("not-made", "not-made"),
        "varying": ("passed", "not-made"),
        "same": ("passed", "passed"),
    }
    assert "does not repeat itself" in checks(verification, "same-outputs")["varying"].reason
    problems = {problem.message.split("'")[1].partition(".")[0]: problem for problem in verification.runs[1].problems}
    assert main.read_text().splitlines()[problems["activation"].line - 1].startswith("changed =")
    assert "too faintly" in problems["faint"].message
    assert problems["bias"].kind == "weights-changed"
    assert "only the old model has float32 (2,)" in problems["bias"].message
