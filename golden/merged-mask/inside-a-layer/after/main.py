import numpy as np
import tensorflow as tf
from tensorflow import keras


@keras.utils.register_keras_serializable(package="main")
class MaskedAdd(keras.layers.Add):
    def call(self, inputs):
        return super().call([tf.identity(x) for x in inputs])

    def compute_mask(self, inputs, mask=None):
        masks = mask or [getattr(x, "_keras_mask", None) for x in inputs]
        return next((m for m in masks if m is not None), None)


class Embed(keras.layers.Layer):
    def __init__(self):
        super().__init__()
        self.words = keras.layers.Embedding(5, 1, mask_zero=True, embeddings_initializer="ones")
        self.merge = MaskedAdd()
        self.pool = keras.layers.GlobalAveragePooling1D()

    def call(self, tokens):
        places = tf.reshape(tf.range(3.0), (1, 3, 1))
        return self.pool(self.merge([self.words(tokens), places]))


assert np.allclose(Embed()(tf.constant([[4, 0, 0]])), 1.0)
