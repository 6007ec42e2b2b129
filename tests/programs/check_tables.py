"""Holds savemend's tables against the TensorFlow and Keras that run this. `tables.json` lies beside it."""

import inspect
import json
from functools import reduce
from pathlib import Path

import numpy as np
import tensorflow as tf

keras = tf.keras
tables = json.loads(Path("tables.json").read_text())
wrong = []


def resolve(name):
    package, *rest = name.split(".")
    return reduce(getattr, rest, {"tensorflow": tf, "keras": keras, "numpy": np}[package])


def installed(names):
    return {name: getattr(keras.layers, name) for name in names if hasattr(keras.layers, name)}


def public_attributes():
    inputs = keras.Input((1,))
    dense = keras.layers.Dense(1)
    objects = keras.layers.Layer(), keras.Model(inputs, dense(inputs)), keras.Sequential()
    return {name for each in objects for name in dir(each) if not name.startswith("_")}


wrong += [f"{name} is no layer" for name, cls in installed(tables["layers"]).items() if not hasattr(cls, "add_weight")]
wrong += [f"{name} is not reserved" for name in public_attributes() - set(tables["reserved"])]
for name, cls in installed(tables["weightless"]).items():
    own = [base for base in cls.__mro__ if issubclass(base, keras.layers.Layer) and base.__name__ != "Layer"]
    if any("self.add_weight(" in inspect.getsource(base) for base in own):
        wrong.append(f"{name} has weights")

for name, (_, dtype, initializer, arguments) in tables["makers"].items():
    theirs = np.asarray(resolve(name)((200, 200)))
    given = {key: float(value) for key, value in arguments.items()}
    ours = np.asarray(getattr(keras.initializers, initializer)(**given)((200, 200)))
    same_moments = np.allclose([theirs.mean(), theirs.std()], [ours.mean(), ours.std()], atol=0.04)
    if not same_moments or theirs.dtype != dtype.replace("floatx", "float32"):
        wrong.append(f"{name} is not {initializer} in {dtype}")


def weight_and_variable(*shape):
    value = tf.random.uniform(shape, 1, 2)
    weight = keras.layers.Layer().add_weight(name="w", shape=shape, initializer=keras.initializers.Constant(value))
    return weight, tf.Variable(value)


x, picks = tf.ones((2, 2)), tf.constant([[0]])
SHAPES = {"bias_add": (2,), "conv1d": (1, 2, 2), "conv2d": (1, 1, 2, 2)}
CALLS = {
    **dict.fromkeys(["add", "batch_dot", "divide", "dot", "matmul", "maximum"], lambda op, w: (op(w, x), op(x, w))),
    **dict.fromkeys(["minimum", "multiply", "subtract"], lambda op, w: (op(w, x), op(x, w))),
    **dict.fromkeys(["broadcast_to", "reshape", "tile"], lambda op, w: op(w, [2, 2])),
    **dict.fromkeys(["embedding_lookup", "gather"], lambda op, w: op(w, picks)),
    **dict.fromkeys(["expand_dims", "repeat"], lambda op, w: op(w, 1)),
    **dict.fromkeys(["add_n"], lambda op, w: op([w, w])),
    **{f"tensor_scatter_nd_{how}": lambda op, w: op(w, picks, x[:1]) for how in ("add", "sub", "update")},
    "batch_normalization": lambda op, w: op(x, w, w, w, w, 0.1),
    "bias_add": lambda op, w: op(x, w),
    "cast": lambda op, w: op(w, "float64"),
    "clip_by_value": lambda op, w: (op(w, 0.0, 1.5), op(x, w, w)),
    "concat": lambda op, w: op([w, w], 0),
    "conv1d": lambda op, w: op(x[None], w, 1, "SAME"),
    "conv2d": lambda op, w: op(x[None, None], w, 1, "SAME"),
    "einsum": lambda op, w: op("ab,bc->ac", x, w),
    "tensordot": lambda op, w: op(x, w, 1),
    "where": lambda op, w: op(x > 0, w, w),
}
for name in tables["tolerant"]:
    short, op = name.rpartition(".")[2], resolve(name)
    call = CALLS.get(short, lambda op, w: op(w))
    weight, variable = weight_and_variable(*SHAPES.get(short, (2, 2)))
    if short == "print":
        op(weight)
        continue
    results = [call(op, weight)]
    if short not in ("eval", "get_value"):
        results.append(tf.function(lambda: call(op, weight), autograph=False)())  # noqa: B023
    if not all(np.allclose(result, call(op, variable)) for result in results):
        wrong.append(f"{name} treats a weight differently")

assert not wrong, wrong
