import numpy as np
import tensorflow as tf
from tensorflow import keras

from ported import applied, data, reloads


class Gated(keras.layers.Layer):
    def build(self, input_shape):
        self.gate = keras.layers.Dense(input_shape[-1], activation="sigmoid")
        self.gate.build(input_shape)
        self.built = True

    def call(self, inputs):
        return inputs * self.gate(inputs)

    def compute_output_shape(self, input_shape):
        return input_shape


reloads(applied(Gated(), 3), data(2, 3), Gated=Gated)
