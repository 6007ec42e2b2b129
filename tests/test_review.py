"""What a person sees and answers, in a real pseudo-terminal."""

import json
import os
import re
import signal
import sys

import pexpect
import pytest

from workspace import FAULTY, FIXED

CLOSURE = """\
from tensorflow.keras import layers


class Gate(layers.Layer):
    def build(self, shape):
        dense = layers.Dense(shape[-1])
        self.gate = lambda x: x * dense(x)
"""
COLOUR = re.compile(r"\x1b\[[\d;]*m")


def in_terminal(workspace, *arguments, answers=(), **env):
    """The exit code, and all that the terminal was sent."""
    inherited = {name: value for name, value in os.environ.items() if name not in ("NO_COLOR", "COLUMNS")}
    command = ["-m", "savemend_cli", *arguments]
    child = pexpect.spawn(
        sys.executable,
        command,
        cwd=workspace.root,
        env=inherited | env,
        encoding="utf-8",
        timeout=120,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # a background job ignores it
    )
    shown = ""
    for answer in answers:
        child.expect_exact("[q]uit: ")
        shown += child.before
        child.sendintr() if answer == "^C" else child.sendline(answer)
    shown += child.read()
    child.close()
    return child.exitstatus, shown.replace("\r\n", "\n")


def test_diff_gives_each_fix_its_rule_reason_and_safety_in_colour(workspace):
    workspace.write("gate.py", CLOSURE)
    workspace.write("net.py", FAULTY.replace("learnt", "Optional[int] [bold] `x` \x1b[2J"))
    code, shown = in_terminal(workspace, "diff")
    assert code == 1 and "\x1b[32m+        self.dense = dense\x1b[0m" in shown and "\x1b[2J" not in shown
    expected = [
        "gate.py:6:17: closure-layer: Only",
        "safe fix: Also",
        "+        self.dense",
        "net.py:6:21: raw-variable:",
    ]
    expected += ["safe fix: Makes", "# Optional[int] [bold] `x` \\x1b[2J", "(not verified)."]
    assert re.search(".*".join(map(re.escape, expected)), COLOUR.sub("", shown), re.DOTALL)


def test_no_color(workspace):
    workspace.write("net.py", FAULTY)
    assert "\x1b" not in in_terminal(workspace, "diff", NO_COLOR="1")[1]


def test_diff_shows_the_evidence_after_verify(workspace):
    workspace.write("net.py", FAULTY)
    shown = COLOUR.sub("", in_terminal(workspace, "diff", "--verify", "true")[1])
    assert "evidence: none: the run did not exercise it." in shown


def test_a_notebook_is_shown_by_cell(workspace):
    cells = [{"cell_type": "markdown", "source": ""}, {"cell_type": "code", "source": CLOSURE}]
    workspace.write("n.ipynb", json.dumps({"cells": cells}))
    shown = COLOUR.sub("", in_terminal(workspace, "diff")[1])
    assert "n.ipynb:cell 2\n@@ " in shown and "\n+        self.dense = dense\n" in shown and "cell_type" not in shown


@pytest.mark.parametrize(
    ("answers", "fixed", "exit_code"),
    [
        (["y", "n", "yes", "N"], "ac", 1),
        (["a", "n"], "acd", 1),
        (["a", "y"], "abcd", 0),
        (["y", "q"], "a", 1),
        (["", "what", "e", "n", "y", "q"], "b", 1),
        (["y", "^C"], "", 130),
    ],
)
def test_interactive(workspace, answers, fixed, exit_code):
    sources = {"a": FAULTY, "b": CLOSURE, "c": FAULTY, "d": FAULTY}
    for name, source in sources.items():
        workspace.write(f"{name}.py", source)
    code, shown = in_terminal(workspace, "fix", "--interactive", answers=answers)
    assert "".join(name for name, source in sources.items() if workspace.read(f"{name}.py") != source) == fixed
    assert code == exit_code
    assert ("Before:" in shown) == ("e" in answers)


def test_a_fix_in_two_files_is_one_question(workspace):
    workspace.write("net.py", FAULTY)
    workspace.write("use.py", "from net import Scale\n\nScale().gain.read_value()\n")
    result = workspace.run("fix", "--interactive", stdin="y\n")
    assert result.stderr.count("Apply this fix?") == 1
    assert workspace.read("net.py") == FIXED and "convert_to_tensor" in workspace.read("use.py")


def test_a_declined_fix_is_not_offered_again_after_its_line_changes(workspace):
    workspace.write(
        "net.py", FAULTY.replace("gain = tf.Variable(1.0)", "a, self.b = tf.Variable(1.0), tf.Variable(2.0)")
    )
    result = workspace.run("fix", "--interactive", stdin="y\nn\ny\n")
    assert result.stderr.count("Apply this fix?") == 2
    assert "tf.Variable(2.0)" in workspace.read("net.py") and "add_weight" in workspace.read("net.py")


def test_only_what_was_accepted_is_verified(workspace):
    workspace.write("a.py", FAULTY)
    workspace.write("b.py", FAULTY)
    command = "grep -q add_weight a.py && ! grep -q add_weight b.py"
    runs = workspace.report("fix", "--interactive", "--verify", command, stdin="y\nn\n")["verification"]["runs"]
    assert [run["exit_code"] for run in runs] == [1, 0]
