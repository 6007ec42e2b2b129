"""A training step is compared across the generations."""

import pytest

from generations import KERAS2_COMMAND, KERAS3_COMMAND
from savemend_verifier.request import ShellCommand

pytestmark = pytest.mark.tensorflow

# Several trainings share a program, since each run pays for TensorFlow's start.
START = """\
import numpy as np
import tensorflow as tf
from tensorflow import keras

IS_NEW = hasattr(keras, "ops")
x, y = np.random.default_rng(0).normal(size=(2, 8, 3)).astype("float32")


def make(rate=0.3):
    layers = keras.layers
    return keras.Sequential(
        [keras.Input((3,)), layers.Dense(4), layers.BatchNormalization(), layers.Dropout(rate), layers.Dense(3)]
    )


def fit(model, optimizer="adam", loss="mse"):
    model.compile(optimizer, loss, metrics=["mae"])
    model.fit(x, y, batch_size=4, verbose=0)
"""
FITS = """
fit(make())
fit(make(0.1 if IS_NEW else 0.3))
fit(make(), loss="mae" if IS_NEW else "mse")
fit(make(), keras.optimizers.SGD(0.2 if IS_NEW else 0.1))
frozen = make()
frozen.layers[0].trainable = not IS_NEW
fit(frozen)
"""
LOOP = """
model, optimizer = make(), keras.optimizers.Adam()


@tf.function
def step(rows, wanted):
    with tf.GradientTape() as tape:
        loss = tf.reduce_mean((model(rows, training=True) - wanted) ** {power})
    optimizer.apply_gradients(zip(tape.gradient(loss, model.trainable_variables), model.trainable_variables))
    {more}


for _ in range(2):
    step(x, y)
"""


def trainings(project, program):
    project.write("main.py", START + program)
    verification = project.verify(f"{KERAS3_COMMAND} main.py", baseline=ShellCommand(f"{KERAS2_COMMAND} main.py"))
    return verification, [check for check in verification.comparisons if check.name == "same-training"]


def test_each_kind_of_difference_is_named(project):
    verification, [healthy, *others] = trainings(project, FITS)

    assert (verification.equivalence, healthy.outcome) == ("different", "passed")
    for check, words in zip(others, ("Dropout(0.1)", "'loss'", "optimizer SGD", "no longer trains"), strict=True):
        assert check.outcome == "failed" and words in check.reason


def test_evaluate_must_keep_its_order(project):
    program = """
entry = keras.Input((3,))
model = keras.Model(entry, [keras.layers.Dense(3, name=name)(entry) for name in ("width", "depth")])
model.compile("sgd", "mse", metrics={"width": ["mae"], "depth": ["mape"]})
model.evaluate(x, [y, y], verbose=0)
"""
    _, [check] = trainings(project, program)
    assert check.outcome == "failed" and "return_dict" in check.reason


@pytest.mark.parametrize(("power", "outcome"), [("2", "passed"), ("2 * (1.01 if IS_NEW else 1)", "failed")])
def test_a_loop_of_the_programs_own_in_a_graph(project, power, outcome):
    _, [check] = trainings(project, LOOP.format(power=power, more=""))
    assert check.outcome == outcome, check.reason


def test_what_only_a_graph_refuses_still_fails(project):
    verification, _ = trainings(project, LOOP.format(power=2, more="IS_NEW and loss.numpy()").replace("(2)", "(1)"))
    assert [run.status == "failed" for run in verification.runs] == [False, True]
