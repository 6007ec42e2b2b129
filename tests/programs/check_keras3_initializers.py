"""Holds TensorFlow's private initializers against those of the Keras that runs this. `tables.json` lies beside it."""

import inspect
import json
import re
from pathlib import Path

import numpy as np
import tensorflow as tf
from tensorflow.python.ops import init_ops, init_ops_v2

tables = json.loads(Path("tables.json").read_text())


def quantiles(initializer):
    return np.quantile(initializer((400, 600)), [0.01, 0.25, 0.75, 0.99])


for name, parameters in tables["parameters"].items():
    new = getattr(tf.keras.initializers, name)
    for module, stated in ((init_ops, tables["old_defaults"].get(name, {})), (init_ops_v2, {})):
        old = getattr(module, name, None) or getattr(module, re.sub("(?<=.)(?=[A-Z])", "_", name).lower())
        for maker in (old, new):
            assert list(inspect.signature(maker).parameters)[: len(parameters)] == parameters, maker
        expected, found = quantiles(old()), quantiles(new(**{key: float(value) for key, value in stated.items()}))
        np.testing.assert_allclose(found, expected, atol=0.03 * abs(expected).max(), err_msg=name)
