import numpy as np
import tensorflow as tf
from tensorflow import keras

from ported import applied, data, reloads


class Ones(keras.layers.Dense):
    def build(self, input_shape):
        self.kernel = self.add_weight(name="kernel", shape=(input_shape[-1], self.units), initializer="ones")
        self.bias = None
        self.built = True


reloads(applied(Ones(2, use_bias=False), 3), data(2, 3), Ones=Ones)
