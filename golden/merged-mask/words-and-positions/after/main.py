import numpy as np
import tensorflow as tf
from tensorflow import keras

from ported import reloads

words, places = keras.Input((3,), dtype="int32"), keras.Input((3,), dtype="int32")
x = keras.layers.Dropout(0.1)(keras.layers.Embedding(5, 2, mask_zero=True)(words))


@keras.utils.register_keras_serializable(package="main")
class MaskedAdd(keras.layers.Add):
    def call(self, inputs):
        return super().call([tf.identity(x) for x in inputs])

    def compute_mask(self, inputs, mask=None):
        masks = mask or [getattr(x, "_keras_mask", None) for x in inputs]
        return next((m for m in masks if m is not None), None)


x = MaskedAdd()([x, keras.layers.Embedding(3, 2)(places)])
model = keras.Model([words, places], keras.layers.GlobalAveragePooling1D()(x))
inputs = [np.array([[4, 0, 0]]), np.array([[0, 1, 2]])]
tables = sorted(model.get_weights(), key=len)
np.testing.assert_allclose(model(inputs)[0], tables[1][4] + tables[0][0], atol=1e-6)
reloads(model, inputs)
