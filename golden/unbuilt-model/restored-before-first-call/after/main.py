import numpy as np
import tensorflow as tf
from tensorflow import keras

class Gain(keras.layers.Layer):
    def build(self, shape):
        self.table = self.add_weight(name="table", shape=(shape[-1], 3), initializer="random_normal")

    def call(self, rows):
        return tf.matmul(rows, self.table)


class Chain(keras.Model):
    def __init__(self):
        super().__init__()
        self.front = Gain()
        self.back = Gain()

    def call(self, rows):
        return self.back(self.front(rows)) * 100


rows = np.random.default_rng(0).normal(size=(3, 4)).astype("float32")
first = Chain()
expected = first(rows)
path = tf.train.Checkpoint(net=first).save("state/run")

# Keras 2 fills each variable as it is made. Keras 3 keeps the random values, and says nothing.
second = Chain()
second(tf.zeros((1, 4)))
tf.train.Checkpoint(net=second).restore(path).expect_partial()
np.testing.assert_allclose(second(rows), expected, atol=1e-5)
