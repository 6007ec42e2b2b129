import tensorflow as tf


class Scale(tf.keras.layers.Layer):
    def __init__(self):
        super().__init__()
        self.scale = tf.Variable(2.0, trainable=False)

    def call(self, x):
        return tf.cast(x, tf.float32) * self.scale
