"""The old code against the new."""

import pytest

from runtimes import RUNTIMES

pytestmark = pytest.mark.tensorflow

PROGRAM = """
import numpy as np
import tensorflow as tf


class Gated(tf.keras.layers.Layer):
    def __init__(self, **kwargs):
        super().__init__(**kwargs)
        self.dense = tf.keras.layers.Dense(2)
        gate = tf.keras.layers.Dense(2)
        self.apply_gate = lambda h: h * gate(h)

    def call(self, inputs):
        return self.apply_gate(self.dense(inputs))

    def unused(self):
        return None


inputs = tf.keras.Input((2,))
gated = tf.keras.Model(inputs, Gated()(inputs))
gated.compile("sgd", "mse")
gated.fit(np.ones((1, 2)), np.ones((1, 2)), verbose=0)  # now the optimizer refers to the weights too
gated.save_weights("gated.weights.h5")
tf.keras.Sequential([inputs, tf.keras.layers.Dense(2)]).save("plain.keras")
"""


def outcomes(verification):
    return {(check.target, check.name): check.outcome for check in verification.comparisons}


@pytest.mark.parametrize("runtime", RUNTIMES, ids=lambda runtime: runtime.name)
def test_a_fix_keeps_the_outputs_and_breaks_old_files(project, runtime):
    main = project.write("main.py", PROGRAM)
    fixed = PROGRAM.replace("        gate =", "        self.gate = gate =")
    verification = project.verify([project.use(runtime), "main.py"], {main: fixed})
    before, after = verification.runs
    assert (verification.verdict, before.label, after.label) == ("fixed", "before", "after")
    assert [(problem.path, problem.line) for problem in before.problems] == [(main, 9)]
    assert outcomes(verification) == {
        ("gated.weights.h5", "same-outputs"): "passed",
        ("gated.weights.h5", "old-files-load"): "failed",
        ("plain.keras", "same-outputs"): "passed",
        ("plain.keras", "old-files-load"): "passed",
    }
    assert {9, 13} <= after.executed[main]
    assert 16 not in after.executed[main]
    assert "old code: failed" in project.progress


def test_changed_outputs_are_a_regression_unless_the_old_code_varies_too(project):
    source = """
        import random
        import tensorflow as tf

        def save(name, factor):
            layers = [tf.keras.Input((2,)), tf.keras.layers.Dense(2), tf.keras.layers.Rescaling(factor)]
            tf.keras.Sequential(layers).save_weights(name)

        save("steady.weights.h5", 2.0)
        save("varying.weights.h5", 10 ** random.uniform(-2, 20))
        """
    main = project.write("main.py", source)
    verification = project.verify([project.use(RUNTIMES[0]), "main.py"], {main: source.replace("2.0", "3.0")})
    assert verification.verdict == "regressed"
    assert [problem.kind for problem in verification.runs[1].problems] == ["outputs-changed"]
    assert outcomes(verification)["steady.weights.h5", "same-outputs"] == "failed"
    assert outcomes(verification)["varying.weights.h5", "same-outputs"] == "not-made"


def test_lines_that_only_autograph_runs_count_as_executed(project):
    source = """
        import tensorflow as tf

        @tf.function
        def double(x):
            return 2 * x

        double(tf.ones(1))
        """
    main = project.write("main.py", "")
    verification = project.verify([project.use(RUNTIMES[0]), "main.py"], {main: source})
    assert 5 in verification.runs[1].executed[main]
    assert {check.reason for check in verification.comparisons} == {"the old code reached no save"}
