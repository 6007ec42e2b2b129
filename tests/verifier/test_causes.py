"""An error is given its cause, and the rule that cures it."""

import json
import sys

import pytest

import expected_errors
from cases import CASES
from savemend.rules import all_rules
from savemend_verifier.causes import CAUSES, cause_of
from savemend_workflows.repair import suspects

ERRORS = [(case, error) for case in CASES for error in expected_errors.lines_of(case).values()]
# The error is raised by hand here, so that the test needs no TensorFlow. The goldens hold the real ones.
TWO_FAULTS = """\
import sys


def from_config():
    raise TypeError(sys.argv[1])


from_config()
import keras


class Scale(keras.layers.Layer):
    def __init__(self, factor):
        super().__init__()
        self.factor = factor

    def get_config(self):
        return super().get_config()


keras.Sequential([Scale(2)]).save("model.keras")
keras.models.load_model("model.keras")
"""


def test_each_cause_names_real_rules():
    assert [cause.name for cause in CAUSES] == list(suspects.BY_CAUSE)
    assert {rule for rules in suspects.BY_CAUSE.values() for rule in rules} <= all_rules().keys()


def test_a_wrong_call_outside_a_load_is_no_fault_of_a_config():
    assert cause_of("TypeError: Reader.__init__() missing 1 required positional argument", at_load=False) is None


def test_no_error_of_a_golden_is_put_down_to_the_wrong_rules():
    causes = [(case, cause_of(error)) for case, error in ERRORS]
    assert [(str(case), c.name) for case, c in causes if c and case.rule not in suspects.BY_CAUSE[c.name]] == []
    assert len({cause for _, cause in causes if cause}) >= 18


@pytest.mark.parametrize(
    ("error", "cause", "rule"),
    [
        ("Could not locate class 'Scale'", "unknown-object", "unregistered"),
        ("Scale.__init__() missing 1 required positional argument: 'factor'", "no-config", "missing-config"),
        ("Unable to create dataset (name already exists)", "weight-name", None),
        ("the disk is full", None, None),
    ],
)
def test_the_rule_follows_the_error(workspace, error, cause, rule):
    workspace.write("train.py", TWO_FAULTS)
    result = workspace.run("verify", "--format", "json", "--", sys.executable, "train.py", error)
    [problem] = json.loads(result.stdout)["verification"]["runs"][0]["problems"]
    assert (problem["cause"], problem["rule"], "Cause: " in problem["message"]) == (cause, rule, bool(cause))
