import tensorflow as tf
from tensorflow.keras import layers


class HourEmbedding(layers.Layer):
    """Adds a learnt offset for each hour of the window."""

    def build(self, input_shape):
        self.offsets = tf.Variable(tf.random.normal(input_shape[1:], stddev=0.02))

    def call(self, features):
        return features + self.offsets


class GatedResidual(layers.Layer):
    norm = layers.LayerNormalization()

    def __init__(self, units, **kwargs):
        super().__init__(**kwargs)
        self.update = layers.Dense(units, activation="elu")
        gate = layers.Dense(units, activation="sigmoid")
        self.gated = lambda x: x * gate(x)

    def call(self, features):
        return self.norm(features + self.gated(self.update(features)))
