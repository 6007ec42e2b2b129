import numpy as np
import tensorflow as tf
from tensorflow import keras


class Penalty(keras.layers.Layer):
    def call(self, inputs):
        self.add_loss(tf.reduce_mean(inputs))
        return inputs


model = keras.Sequential([keras.Input((1,)), Penalty()])
model.compile("sgd", "mse")
np.testing.assert_allclose(model.evaluate(np.ones((2, 1)), np.ones((2, 1)), verbose=0), 1)
