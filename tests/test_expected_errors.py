import pytest

from expected_errors import summary
from forkserver import Raised


@pytest.mark.parametrize(
    ("message", "told"),
    [
        ("Layer 'dense_12' expected 2 variables. Expected: ['bias']", "Layer 'dense…' expected 2 variables"),
        ("Cannot serialize <function f at 0x7f783dbc3560>", "Cannot serialize …"),
        ("No file /tmp/tmpm2u2vuaf/best.h5 to read", "No file … to read"),
        ("Expected one of {'sum', 'none'}", "Expected one of …"),
        ("Exception encountered when calling Pool.call().\n\n\x1b[1mNo mask.\x1b[0m\n\nArguments: x", "No mask"),
        ('in user code:\n\n    File "a.py", line 2, in call  *\n        f()\n\n    ValueError: No size\n', "No size"),
    ],
)
def test_an_error_is_told_by_its_cause_without_what_changes_between_runs(message, told):
    assert summary(Raised("ValueError", message, "model.save(path)")) == f"ValueError: {told}"


def test_an_assertion_of_the_program_is_told_by_its_line():
    assert summary(Raised("AssertionError", "[0.3141]", "assert weights")) == "AssertionError: assert weights"


def test_an_assertion_of_tensorflow_is_told_by_its_message():
    assert summary(Raised("AssertionError", "Untracked.", "model.save(path)")) == "AssertionError: Untracked"
