import tensorflow as tf


@tf.keras.utils.register_keras_serializable(package="zoo.vision")
class Block(tf.keras.layers.Layer):
    def call(self, x):
        return x + 3
