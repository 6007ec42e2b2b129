import numpy as np
import tensorflow as tf
from tensorflow import keras


class Offset(keras.layers.Layer):
    def build(self, shape):
        self.shift = self.add_weight(name="shift", shape=[shape[-1]], initializer="ones", autocast=False)

    def call(self, rows):
        return rows + self.shift


np.testing.assert_allclose(Offset()(tf.ones((1, 2))), [[2, 2]])
