"""Holds the tables of removed arguments against the Keras that runs this. `tables.json` lies beside it."""

import inspect
import json
import re
from functools import partial
from pathlib import Path

import numpy as np
import tensorflow as tf

keras, layers = tf.keras, tf.keras.layers
tables = json.loads(Path("tables.json").read_text())
is_keras_3 = hasattr(keras, "ops")
wrong = []

x = np.ones((2, 1), "float32")
inputs = keras.Input((1,))
outputs = layers.Dense(1)(inputs)
model = keras.Model(inputs, outputs)
model.compile("sgd", "mse", run_eagerly=True)

# For each name, a call that works on both generations.
CALLS = {
    "Input": partial(keras.Input, batch_shape=(1, 1)),
    "Model": keras.Model,
    "Model.compile": partial(keras.Model(inputs, outputs).compile, "sgd", "mse"),
    "Model.evaluate": partial(model.evaluate, x, x, verbose=0),
    "Model.fit": partial(model.fit, x, x, verbose=0),
    "Model.predict": partial(model.predict, x, verbose=0),
    "Model.train_on_batch": partial(model.train_on_batch, x, x),
    "Optimizer.apply_gradients": partial(keras.optimizers.SGD().apply_gradients, [(tf.ones(1), model.weights[1])]),
    "activations.deserialize": partial(keras.activations.deserialize, "relu"),
    "activations.relu": partial(keras.activations.relu, x),
    "applications.ConvNeXtTiny": keras.applications.ConvNeXtTiny,
    "callbacks.BackupAndRestore": partial(keras.callbacks.BackupAndRestore, "backup"),
    "callbacks.ModelCheckpoint": partial(keras.callbacks.ModelCheckpoint, "model.keras"),
    "callbacks.ProgbarLogger": keras.callbacks.ProgbarLogger,
    "callbacks.ReduceLROnPlateau": keras.callbacks.ReduceLROnPlateau,
    "callbacks.TensorBoard": keras.callbacks.TensorBoard,
    "datasets.cifar10.load_data": keras.datasets.cifar10.load_data,
    "layers.MultiHeadAttention": partial(layers.MultiHeadAttention, 1, 1),
    "layers.Softmax": layers.Softmax,
    "layers.Normalization.adapt": partial(layers.Normalization().adapt, x),
    "layers.StringLookup.adapt": partial(layers.StringLookup().adapt, ["a"]),
    "layers.Attention": layers.Attention,
    "layers.BatchNormalization": layers.BatchNormalization,
    "layers.CategoryEncoding": partial(layers.CategoryEncoding, num_tokens=3),
    "layers.Conv2DTranspose": partial(layers.Conv2DTranspose, 1, 1),
    "layers.Dense": partial(layers.Dense, 1),
    "layers.DepthwiseConv2D": partial(layers.DepthwiseConv2D, 1),
    "layers.Embedding": partial(layers.Embedding, 1, 1),
    "layers.GRU": partial(layers.GRU, 1),
    "layers.InputLayer": partial(layers.InputLayer, (1,)),
    "layers.IntegerLookup": layers.IntegerLookup,
    "layers.LSTM": partial(layers.LSTM, 1),
    "layers.SeparableConv1D": partial(layers.SeparableConv1D, 1, 1),
    "layers.SimpleRNN": partial(layers.SimpleRNN, 1),
    "layers.SpatialDropout1D": partial(layers.SpatialDropout1D, 0.1),
    "optimizers.Adam": keras.optimizers.Adam,
    "regularizers.l1": keras.regularizers.l1,
    "regularizers.l2": keras.regularizers.l2,
    "utils.get_source_inputs": partial(keras.utils.get_source_inputs, outputs),
    "utils.load_img": partial(keras.utils.load_img, "image.png"),
    "utils.plot_model": keras.utils.plot_model,
    "utils.to_categorical": partial(keras.utils.to_categorical, [1]),
}
# Keras 3 takes these without an error, and pays them no heed.
IGNORED = {"decay", "epsilon"}


def parameters_of(function):
    function = getattr(function, "func", function)
    signature = inspect.signature(function.__init__ if inspect.isclass(function) else function)
    return [name for name in signature.parameters if name != "self"]


def is_rejected(call, keyword):
    try:
        call(**{keyword: 1})
    except (TypeError, ValueError) as error:
        return keyword in str(error)
    return False


def owners(pattern):
    if pattern.startswith("Model"):
        return [getattr(model, pattern.rpartition(".")[2])]
    modules = {
        "": keras,
        **{f"{name}.": getattr(keras, name) for name in ("callbacks", "layers", "losses", "metrics", "utils")},
    }
    return [
        getattr(m, name) for prefix, m in modules.items() for name in dir(m) if re.fullmatch(pattern, prefix + name)
    ]


for pattern, keywords in tables["keywords"].items() if is_keras_3 else ():
    calls = {name: call for name, call in CALLS.items() if re.fullmatch(pattern, name)}
    wrong += [] if calls else [f"no call stands for {pattern}"]
    for name, call in calls.items():
        for keyword, (new, *_) in keywords.items():
            # Drawing a model needs Graphviz, so only the signature speaks for that one.
            if keyword in parameters_of(call) or not (
                keyword in IGNORED or "plot" in name or is_rejected(call, keyword)
            ):
                wrong.append(f"{name} still takes {keyword}")
            if new and new not in [*parameters_of(call), *getattr(call, "keywords", ()), "inputs", "outputs"]:
                wrong.append(f"{name} has no {new}")

for pattern, order in tables["orders"].items():
    same, moved = (part.split() for part in order.split("|"))
    wrong += [] if owners(pattern) else [f"nothing is {pattern}"]
    for found in map(parameters_of, owners(pattern)):
        if is_keras_3 and found[len(same) : len(same) + 1] == moved[:1]:
            wrong.append(f"{pattern} still has {moved[0]} in its place")
        if not is_keras_3 and found[: len(same + moved)] != same + moved:
            wrong.append(f"{pattern} has the parameters {found}")

for old, new in tables["strings"].items():
    if is_keras_3 and not is_rejected(lambda **_: keras.metrics.get(old), old):  # noqa: B023
        wrong.append(f"{old} is still known")
    if new and not is_keras_3 and keras.losses.get(old) is not keras.losses.get(new):
        wrong.append(f"{old} is not {new}")

assert not wrong, "\n".join(wrong)
