import numpy as np
import tensorflow as tf
from tensorflow import keras

from ported import data, reloads


class Flat(keras.layers.Layer):
    def build(self, input_shape):
        self.dense = keras.layers.Dense(2)

    def call(self, inputs):
        return tf.reshape(self.dense(inputs), [tf.shape(inputs)[0], -1])

    def compute_output_shape(self, input_shape):
        return (input_shape[0], input_shape[1] * 2)

    def compute_output_spec(self, *args, **kwargs):
        # Has Keras 3 trace `call`, as Keras 2 does.
        keras.Operation.compute_output_spec(self, *args, **kwargs)
        return super().compute_output_spec(*args, **kwargs)


inputs = keras.Input((2, 3))
model = keras.Model(inputs, keras.layers.Dense(1)(Flat()(inputs)))
model(data(1, 2, 3))
reloads(model, data(1, 2, 3), Flat=Flat)
