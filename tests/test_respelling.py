"""A finding depends on what a program does, and not on how it is written or on what lies beside it."""

import re
import tempfile
from pathlib import Path
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cases import CASES
from respellings import RESPELLINGS, aliased, beside_a_large_file
from savemend.engine import relevance
from snippets import source
from workspace import Workspace, files_in

FAULTY = [case for case in CASES if case.expected.exists()]


def rules_found(case, respell, random):
    files = files_in(case.before)
    modules = respell({name: data.decode() for name, data in files.items() if name.endswith(".py")}, random)
    with tempfile.TemporaryDirectory() as folder:
        workspace = Workspace(Path(folder) / "project")
        for name, content in (files | modules).items():
            workspace.write(name, content)
        report = workspace.report("check", "--jobs", "1", *case.spec["options"])
    assert report["skipped"] == []
    return sorted(finding["rule"] for finding in report["findings"])


def rules_expected(case):
    text = case.expected.read_text() if case.expected.exists() else ""
    return sorted(re.findall(r"(?m)^\S+ ([\w-]+) \(", text))


def assert_unchanged(case, respell, seed):
    # With an alias, a removed name is reported where it is named, which may be once or once more.
    gather = set if respell is aliased else list
    assert gather(rules_found(case, respell, Random(seed))) == gather(rules_expected(case))


@pytest.mark.parametrize("respell", RESPELLINGS, ids=lambda respell: respell.__name__)
@settings(max_examples=20)
@given(case=st.sampled_from(CASES), seed=st.integers(0, 999))
def test_another_spelling_changes_no_finding(respell, case, seed):
    assert_unchanged(case, respell, seed)


@pytest.mark.slow
@pytest.mark.parametrize("respell", [each for each in RESPELLINGS if each is not beside_a_large_file])
@pytest.mark.parametrize("case", CASES, ids=str)
def test_in_any_golden_case(respell, case):
    assert_unchanged(case, respell, 0)


@given(st.sampled_from(FAULTY))
def test_the_gate_hides_no_finding(case):
    """Every file then imports another framework, which is what the gate goes by."""

    def with_torch(files, random):
        return {name: f"{text}\nimport torch\n" for name, text in files.items()}

    gated = rules_found(case, with_torch, None)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(relevance, "may_have_findings", lambda index, path: True)
        assert gated == rules_found(case, with_torch, None) != []


def rules_in(workspace, code):
    workspace.write("main.py", source(code))
    return [finding["rule"] for finding in workspace.report("check", "--keras", "3")["findings"]]


def test_a_base_may_stand_in_brackets_over_three_lines(workspace):
    code = """
        Base = (
            keras.layers.Layer
        )

        class Scale(Base):
            def build(self, input_shape):
                self.gain = tf.Variable(1.0)
        """
    assert rules_in(workspace, code) == ["raw-variable"]


@pytest.mark.parametrize("pool", ["pool = tf.reduce_max", "def pool(x): return tf.reduce_max(x, 1)"])
def test_an_op_may_be_reached_under_another_name(workspace, pool):
    code = f"""
        {pool}

        def network():
            inputs = keras.Input((3, 2))
            step = pool
            return keras.Model(inputs, step(inputs))
        """
    assert rules_in(workspace, code) == ["symbolic-op"]


def test_a_shape_may_have_any_name(workspace):
    code = """
        def width(dims):
            return dims.as_list()[-1]

        class Scale(keras.layers.Layer):
            def build(self, dims):
                self.gain = self.add_weight(shape=(dims[-1].value, width(dims)))
        """
    assert rules_in(workspace, code) == ["tuple-shape"] * 2


def test_a_comment_does_not_make_a_project_one_for_keras_3(workspace):
    code = "# TODO: move to keras.ops one day\npenalty = keras.regularizers.l1_l2()"
    assert rules_in(workspace, code) == ["removed-argument"]
