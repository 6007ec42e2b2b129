import ast
import io
import shutil
import tokenize
from collections import Counter

import pytest

import expected_errors
import recordings
from cases import ALL_CASES, GOLDEN
from runtimes import RUNTIMES
from savemend.project.pins import pins_of
from savemend.rules import all_rules
from workspace import files_in

RUNS = [(runtime, case) for runtime in RUNTIMES for case in ALL_CASES if runtime.keras in case.spec["keras"]]
REPORT_ONLY = {"needs-keras-2", "unsaved-setting"}


def name_of(value):
    return getattr(value, "name", str(value))


def described(findings):
    layout = "{path}:{line}:{column}: {rule} ({fix})\n  {message}\n  {help}\n"
    return "".join(layout.format_map(finding | {"fix": finding["fix"] or "no fix"}) for finding in findings)


def comments(files):
    sources = (data for name, data in files.items() if name.endswith(".py"))
    tokens = (token for data in sources for token in tokenize.tokenize(io.BytesIO(data).readline))
    return Counter(token.string for token in tokens if token.type == tokenize.COMMENT)


def bless(case, findings, workspace):
    shutil.rmtree(case.after, ignore_errors=True)
    if workspace.files() != files_in(case.before):
        shutil.copytree(workspace.root, case.after, ignore=shutil.ignore_patterns("setup.cfg"))
    case.expected.unlink(missing_ok=True)
    if findings:
        case.expected.write_text(findings)


@pytest.mark.parametrize("case", ALL_CASES, ids=str)
def test_findings_and_rewrite(case, workspace, pytestconfig, monkeypatch):
    options = case.spec["options"]
    workspace.copy(case.before)
    if "run" in case.spec:
        if pytestconfig.getoption("bless"):
            runtime = next(each for each in RUNTIMES if each.keras == case.spec["keras"][-1])
            recordings.record(case, workspace, runtime, monkeypatch)
        recordings.replay(case, workspace, monkeypatch)
    report = workspace.report("check", *options)
    left = workspace.report("fix", *options)
    if pytestconfig.getoption("bless"):
        bless(case, described(report["findings"]), workspace)
    fixed = workspace.files()

    assert report["skipped"] == left["skipped"] == []
    assert described(report["findings"]) == (case.expected.read_text() if case.expected.exists() else "")
    assert fixed == files_in(case.after if case.changes else case.before)
    applied = ("safe", "unsafe") if "--unsafe" in options else ("safe",)
    assert [f["fix"] for f in left["findings"]] == [f["fix"] for f in report["findings"] if f["fix"] not in applied]
    if case.spec["broken_on"]:
        assert case.rule in {finding["rule"] for finding in report["findings"]}
    for name, data in fixed.items():
        assert not name.endswith(".py") or compile(ast.parse(data), name, "exec")
    assert comments(files_in(case.before)) <= comments(fixed)
    workspace.run("fix", *options)
    assert workspace.files() == fixed


@pytest.mark.tensorflow
@pytest.mark.parametrize(("runtime", "case"), RUNS, ids=name_of)
def test_on_tensorflow(runtime, case, run_on, tmp_path, pytestconfig):
    def run(folder):
        return run_on(runtime, shutil.copytree(folder, tmp_path / folder.name) / "main.py")

    if runtime.name in ("tf2.15", "keras3.3") and b"import tf_keras" in (case.before / "main.py").read_bytes():
        pytest.skip("this runtime has no tf-keras")
    is_broken = any(each in case.spec["broken_on"] for each in (runtime.keras, runtime.name))
    if runtime.oldest:
        if pins_of(case.before).oldest_keras_3 > runtime.oldest or (is_broken and not case.changes):
            pytest.skip("it has no program that must work on this Keras")
        is_broken = False
    if is_broken or not case.changes:
        before = run(case.before)
        assert before.exit_code == is_broken, before.output
    if is_broken:
        assert before.raised, f"The program must end in an exception.\n{before.output}"
        error = expected_errors.summary(before.raised)
        if pytestconfig.getoption("bless"):
            expected_errors.record(case, runtime, error)
        assert error == expected_errors.expected(case, runtime), before.output
    if case.changes:
        after = run(case.after)
        assert after.exit_code == 0, after.output


@pytest.mark.parametrize("case", ALL_CASES, ids=str)
def test_a_broken_case_names_its_errors(case):
    """`--bless` records them as it runs the case on TensorFlow."""
    generations = {int(key) for key in expected_errors.lines_of(case) if key.isdigit()}
    assert generations == set(case.spec["broken_on"]) & set(case.spec["keras"])


@pytest.mark.slow
@pytest.mark.parametrize(("runtime", "case"), [pair for pair in RUNS if pair[1].changes], ids=name_of)
def test_the_verifier_passes_the_fixed_code(runtime, case, workspace, monkeypatch):
    for name, value in {**runtime.env, "PYTHONPATH": str(GOLDEN)}.items():
        monkeypatch.setenv(name, value)
    workspace.copy(case.after)
    [run] = workspace.report("verify", "--", runtime.python, "main.py")["verification"]["runs"]
    assert run["status"] in ("passed", "not-exercised") and run["problems"] == [], run["problems"]


@pytest.mark.parametrize("rule", sorted(all_rules().keys() - REPORT_ONLY))
def test_each_rule_has_rewrites_and_no_change_cases(rule):
    cases = [case for case in ALL_CASES if case.rule == rule]
    assert any(case.changes and case.spec["broken_on"] for case in cases)
    assert sum(not case.changes for case in cases) / len(cases) >= 0.4
