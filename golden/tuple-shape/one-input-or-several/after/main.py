import numpy as np
import tensorflow as tf
from tensorflow import keras
from ported import applied, data, reloads


class Shift(keras.layers.Layer):
    def build(self, input_shape):
        if isinstance(input_shape, list) and hasattr(input_shape[0], "__len__"):
            input_shape = input_shape[0]
        self.bias = self.add_weight(name="bias", shape=(input_shape[-1],))

    def call(self, x):
        return (x[0] if isinstance(x, list) else x) + self.bias


reloads(applied(Shift(), 3), data(2, 3), Shift=Shift)
inputs = keras.Input((3,))
reloads(keras.Model(inputs, Shift()([inputs, inputs])), data(2, 3), Shift=Shift)
