import numpy as np
import tensorflow as tf
from tensorflow import keras


@keras.utils.register_keras_serializable(package="main")
class ReduceMean(keras.layers.Layer):
    def call(self, inputs):
        return tf.reduce_mean(inputs, axis=1)


def mean(steps):
    return ReduceMean()(steps)


@keras.utils.register_keras_serializable(package="main")
class ReduceMax(keras.layers.Layer):
    def call(self, inputs):
        return tf.reduce_max(inputs, axis=1)


def peak(steps):
    return ReduceMax()(steps)


def network(pooling):
    steps = keras.Input((3, 2))
    return keras.Model(steps, globals()[pooling](steps))


x = np.arange(6, dtype="float32").reshape(1, 3, 2)
np.testing.assert_allclose(network("mean")(x), [[2, 3]])
np.testing.assert_allclose(network("peak")(x), [[4, 5]])
