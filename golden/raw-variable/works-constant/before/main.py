import roundtrip
import tensorflow as tf


class Scaled(tf.keras.layers.Layer):
    def __init__(self):
        super().__init__()
        self.dense = tf.keras.layers.Dense(2)
        self.scale = tf.Variable(2.0, trainable=False)

    def call(self, x):
        return self.dense(x) * self.scale


roundtrip.check(Scaled, weights=2)
