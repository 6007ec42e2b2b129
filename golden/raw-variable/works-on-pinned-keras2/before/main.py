import roundtrip
import tensorflow as tf


class Scale(tf.keras.layers.Layer):
    def build(self, input_shape):
        self.gain = tf.Variable(1.0)

    def call(self, x):
        return x * self.gain


roundtrip.check(Scale, weights=1)
