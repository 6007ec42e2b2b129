import numpy as np
import tensorflow as tf
from tensorflow import keras

class Scale(keras.Model):
    def build(self, shape):
        self.gain = self.add_weight(name="gain", shape=shape[1:], initializer="ones")
        super().build(shape)

    def call(self, rows):
        return rows * self.gain


model = Scale()
model.build((None, 3))
assert model.count_params() == 3
np.testing.assert_allclose(model(tf.ones((2, 3))), np.ones((2, 3)))
