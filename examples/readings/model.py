import tensorflow as tf
from tensorflow import keras


class Energy(keras.layers.Layer):
    """A weighted sum of squares over the window."""

    def build(self, input_shape):
        self.gain = self.add_weight("gain", input_shape[1:], initializer="ones")

    def call(self, window):
        return tf.reduce_sum(window**2 * tf.pow(self.gain, 2), axis=1, keepdims=True)


class Classifier(keras.Model):
    def __init__(self, **kwargs):
        super().__init__(**kwargs)
        self.energy = Energy()
        self.decide = keras.layers.Dense(1, activation="sigmoid")

    def call(self, window):
        return self.decide(self.energy(window))
