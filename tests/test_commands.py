import json
import subprocess
import sys

import pytest

from savemend.rules import all_rules
from workspace import FAULTY, FIXED

SAVES = "\n\ntf.keras.Sequential([Scale()]).save('m.keras')\n"
UNFIXABLE = FAULTY.replace("(1.0)", "([1.0], shape=[None])")


def test_check_shows_the_code_the_effect_and_the_way_out(workspace):
    workspace.write("net.py", FAULTY)
    result = workspace.run("check")
    assert result.exit_code == 1
    assert result.stdout.split("\n")[1:5] == [
        " --> net.py:6:21",
        "  |",
        "6 |         self.gain = tf.Variable(1.0)  # learnt",
        "  |                     ^^^^^^^^^^^^^^^^",
    ]
    assert "Keras 3 doesn't track" in result.stdout and "safe fix:" in result.stdout
    assert result.stderr.startswith("1 finding in 1 file.")
    assert workspace.read("net.py") == FAULTY


@pytest.mark.parametrize(
    ("command", "source", "exit_code"),
    [
        *[(command, FIXED, 0) for command in ("check", "diff", "fix")],
        *[("check", FAULTY, 1), ("diff", FAULTY, 1), ("fix", FAULTY, 0)],
        *[("check", UNFIXABLE, 1), ("diff", UNFIXABLE, 0), ("fix", UNFIXABLE, 1)],
    ],
)
def test_exit_codes(workspace, command, source, exit_code):
    workspace.write("net.py", source)
    assert workspace.run(command).exit_code == exit_code


def test_fix_claims_no_verification_that_it_did_not_run(workspace):
    workspace.write("net.py", FAULTY)
    assert "Fixed 1 finding in 1 file (not verified)" in workspace.run("fix").stderr
    assert workspace.read("net.py") == FIXED


def test_json_fields(workspace):
    workspace.write("pkg/net.py", FAULTY)
    report = workspace.report("diff", cwd="pkg")
    [finding] = report["findings"]
    assert (report["version"], report["skipped"], report["verification"]) == (1, [], None)
    assert {key: value for key, value in finding.items() if key not in ("message", "help")} == {
        "rule": "raw-variable",
        "path": "net.py",
        "cell": None,
        "fix": "safe",
        "line": 6,
        "column": 21,
        "end_line": 6,
        "end_column": 37,
    }
    assert report["fixed"] == [finding | {"exercised": None, "from_evidence": False}]
    assert report["patch"] == workspace.run("diff", cwd="pkg").stdout


def test_a_finding_without_a_fix_says_why_and_what_to_do(workspace):
    workspace.write("net.py", UNFIXABLE)
    [finding] = workspace.report("check")["findings"]
    assert finding["fix"] is None
    assert "its shape may be open" in finding["help"] and "add_weight" in finding["help"]


@pytest.mark.parametrize("command", ["check", "diff", "fix"])
def test_users_text_cannot_act_on_the_terminal(workspace, command):
    workspace.write("a\x1b[31m.py", FAULTY.replace("learnt", "\x1b]0;title\x07 [bold] \u202e"))
    result = workspace.run(command)
    shown = result.stderr + ("" if command == "diff" else result.stdout)
    assert "a\\x1b[31m.py" in shown
    assert not set(shown) & {"\x1b", "\x07", "\u202e"}


def test_explain_covers_every_rule(workspace):
    listing = workspace.run("explain").stdout
    for name, rule in all_rules().items():
        assert rule.summary in listing
        assert {"Before:", "After:"} <= set(workspace.run("explain", name).stdout.split("\n"))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["check", "missing.py"], "missing.py: no such file or folder"),
        (["check", "--select", "raw-varaible"], "Did you mean 'raw-variable'?"),
        (["check", "--selct", "tracking"], "--select"),
        (["explain", "closure"], "Did you mean 'closure-layer'?"),
        (["fix", "--timeout", "5"], "--timeout goes with --verify"),
        (["fix", "--verify", " "], "--verify needs a command"),
        (["verify"], "either a command"),
        (["check", "-", "."], "can't be combined"),
        (["fix", "-", "--verify", "true"], "can't take standard input"),
    ],
)
def test_usage_errors(workspace, arguments, message):
    result = workspace.run(*arguments)
    assert (result.exit_code, result.stdout) == (2, "")
    assert message in result.stderr


def test_standard_input(workspace):
    assert workspace.found("-", stdin=FAULTY) == ["-"]
    result = workspace.run("fix", "-", stdin=FAULTY)
    assert (result.exit_code, result.stdout) == (0, FIXED)
    assert workspace.files() == {}


@pytest.mark.parametrize("source", ["def broken(:\n", "\0", UNFIXABLE])
def test_fix_hands_back_standard_input_that_it_cannot_fix(workspace, source):
    result = workspace.run("fix", "-", stdin=source)
    assert (result.exit_code, result.stdout) == (1, source)


def test_standard_input_stands_for_a_file_of_the_project(workspace):
    workspace.write("pkg/base.py", "from keras import Layer as Base\n")
    workspace.write("pkg/net.py", "saved = 1\n")
    source = "from .base import Base\n" + FAULTY.replace("tf.keras.layers.Layer", "Base")
    result = workspace.run("fix", "-", "--stdin-filename", "pkg/net.py", "--format", "json", stdin=source)
    assert "add_weight" in result.stdout
    assert json.JSONDecoder().raw_decode(result.stderr)[0]["fixed"][0]["path"] == "pkg/net.py"
    assert workspace.read("pkg/net.py") == "saved = 1\n"


def test_output_is_the_same_for_any_number_of_jobs(workspace):
    for number in range(30):
        workspace.write(f"net_{number}.py", FAULTY + f"# {'padding ' * 3000}\n")
    outputs = {workspace.run("diff", "--format", "json", "--jobs", jobs).stdout for jobs in "123"}
    assert len(outputs) == 1
    assert len(json.loads(outputs.pop())["fixed"]) == 30


@pytest.mark.parametrize(("shape", "fix"), [("[2]", "safe"), ("([2])", "safe"), (" # a pair\n([2])", "safe")])
def test_check_promises_only_the_rewrites_that_fix_makes(workspace, shape, fix):
    workspace.write("net.py", FAULTY.replace("tf.Variable(1.0)", f"self.add_weight('gain', {shape})"))
    options = "--keras", "3", "--select", "add-weight-arguments"
    assert [finding["fix"] for finding in workspace.report("check", *options)["findings"]] == [fix]
    assert len(workspace.report("fix", *options)["fixed"]) == bool(fix)


def test_ctrl_c_while_loading_gives_no_traceback(workspace):
    workspace.write("click.py", "raise KeyboardInterrupt\n")  # `-m` looks here first
    command = [sys.executable, "-B", "-m", "savemend_cli", "check"]
    result = subprocess.run(command, cwd=workspace.root, capture_output=True, text=True)
    assert (result.returncode, result.stderr) == (130, "Interrupted.\n")


def test_check_imports_no_heavy_library(workspace):
    workspace.write("net.py", FAULTY + "\n    def __init__(self):\n        super().__init__()\n" + SAVES)
    command = [sys.executable, "-X", "importtime", "-m", "savemend_cli", "check", "--keras", "3"]
    result = subprocess.run(command, cwd=workspace.root, capture_output=True, text=True)
    assert "Passes `**kwargs` on" in result.stdout
    lines = result.stderr.split("\n")
    imported = {line.rpartition("| ")[2].strip() for line in lines}
    assert "click" in imported
    assert not imported & {"tensorflow", "numpy"}


def test_standard_input_without_a_name_registers_under_the_default_package(workspace):
    code = FIXED + SAVES
    assert 'register_keras_serializable(package="Custom")' in workspace.run("fix", "-", stdin=code).stdout
