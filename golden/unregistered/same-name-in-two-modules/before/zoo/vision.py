import tensorflow as tf


class Block(tf.keras.layers.Layer):
    def call(self, x):
        return x + 3
