import numpy as np
import tensorflow as tf
from tensorflow import keras

class Grader(keras.Model):
    def __init__(self):
        super().__init__()
        self.inner = keras.layers.Dense(5, activation="tanh")
        self.outer = keras.layers.Dense(2)

    def call(self, rows):
        return self.outer(self.inner(rows))


def prepare(network):
    network(keras.Input((4,)))
    return network


rows = np.random.default_rng(0).normal(size=(3, 4)).astype("float32")
first = prepare(Grader())
assert first.count_params() == 37
second = prepare(Grader())
second.set_weights(first.get_weights())
np.testing.assert_allclose(second(rows), first(rows), atol=1e-6)
