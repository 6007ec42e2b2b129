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
    assert "old code: reloading in a new process" in project.progress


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


OLD_FILES = """
import tensorflow as tf
from tensorflow import keras

IS_NEW = False


class Base(keras.layers.Layer):
    def add(self, *names):
        for name in names:
            setattr(self, name, self.add_weight(name=name, shape=(2, 2)))

    def call(self, x):
        return tf.tanh(x @ self.query) @ self.key


class Swapped(Base):
    def build(self, _):
        self.add("key", "query") if IS_NEW else self.add("query", "key")


class Grown(Base):
    def build(self, _):
        self.add("query", "key", *["spare"] * IS_NEW)


class Renamed(Base):
    def build(self, _):
        self.add("query", "second" if IS_NEW else "first")

    key = property(lambda self: self.second if IS_NEW else self.first)


class Lossy(Base):
    def build(self, _):
        self.add("query", "key")
        gain = self.add_weight(name="gain", shape=(2,)) if IS_NEW else tf.Variable([1.0, 2.0])
        self.gain, self.scale = gain if IS_NEW else None, lambda x: x * gain

    def call(self, x):
        return self.scale(super().call(x))


class LossyAndCrossed(Lossy):
    def call(self, x):
        first, second = (self.key, self.query) if IS_NEW else (self.query, self.key)
        return self.scale(tf.tanh(x @ first) @ second)


class Counting(Base):
    def build(self, _):
        self.add("query", "key")
        steps = self.add_weight(name="steps", shape=(), trainable=False) if IS_NEW else tf.Variable(0.0)
        self.count = lambda: steps.assign_add(1)


class Configured(Base):
    def __init__(self, power=1.0, **kwargs):
        super().__init__(**kwargs)
        self.power = power

    def build(self, _):
        self.add("query", "key")

    def call(self, x):
        return super().call(x) * self.power

    def get_config(self):
        return {"name": self.name, "power": 1 / self.power if IS_NEW else self.power}

    @classmethod
    def from_config(cls, config):
        return cls(1 / config["power"] if IS_NEW else config["power"], name=config["name"])


def model(layer):
    inputs = keras.Input((2,))
    return keras.Model(inputs, layer(inputs))


model(Swapped()).save_weights("swapped.weights.h5")
model(Swapped()).save("swapped.keras")
model(Grown()).save_weights("grown.weights.h5")
model(Grown()).save("grown.keras")
model(Configured(4.0)).save("configured.keras")
model(Lossy()).save_weights("lossy.weights.h5")
model(Counting()).save_weights("counting.weights.h5")
tf.train.Checkpoint(model=model(Lossy())).write("lossy")
tf.train.Checkpoint(model=model(LossyAndCrossed())).write("crossed")
tf.train.Checkpoint(model=model(Renamed())).write("renamed")
"""


@pytest.mark.parametrize("runtime", RUNTIMES, ids=lambda runtime: runtime.name)
def test_old_files_fail_the_new_code_unless_they_had_lost_state_and_fare_no_worse(project, runtime):
    main = project.write("main.py", OLD_FILES)
    verification = project.verify([project.use(runtime), "main.py"], {main: OLD_FILES.replace("= False", "= True")})
    problems = verification.runs[1].problems
    assert {problem.kind for problem in problems} == {"old-file-harmed"} and not verification.passed
    harms = {problem.message.split("'")[1]: problem.message for problem in problems}
    expected = {
        "swapped.weights.h5": "loads without an error, but gives other outputs",
        "swapped.keras": "loads without an error, but gives other outputs",
        "configured.keras": "gives other outputs when loaded",
        "grown.weights.h5": "had lost nothing",
        "grown.keras": "had lost nothing",
        "crossed": "loads without an error, but gives other outputs",
        "renamed": "loads without an error, but no longer restores",
    }
    assert harms.keys() == expected.keys()
    assert [name for name, words in expected.items() if words not in harms[name]] == []
    allowed = ("lossy.weights.h5", "counting.weights.h5", "lossy")
    assert [outcomes(verification)[name, "old-files-load"] for name in allowed] == ["failed"] * 3
