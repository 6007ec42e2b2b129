import numpy as np
import tensorflow as tf
from tensorflow import keras

from ported import data, reloads


class Gated(keras.layers.Layer):
    def build(self, input_shape):
        self.gate = keras.layers.Dense(input_shape[-1], activation="sigmoid")
        self.built = True

    def call(self, inputs):
        return inputs * self.gate(inputs)

    def compute_output_shape(self, input_shape):
        return input_shape


inputs = keras.Input((3,))
model = keras.Model(inputs, Gated()(inputs))
model(data(2, 3))
reloads(model, data(2, 3), Gated=Gated)
