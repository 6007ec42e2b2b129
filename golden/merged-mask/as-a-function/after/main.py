import numpy as np
import tensorflow as tf
from tensorflow.keras import Input, Model, layers
from tensorflow.keras import utils

steps, gains = Input((3, 1)), Input((3, 1))


@utils.register_keras_serializable(package="main")
class MaskedMultiply(layers.Multiply):
    def call(self, inputs):
        return super().call([tf.identity(x) for x in inputs])

    def compute_mask(self, inputs, mask=None):
        masks = mask or [getattr(x, "_keras_mask", None) for x in inputs]
        return next((m for m in masks if m is not None), None)


x = MaskedMultiply(name="scaled")([layers.Masking()(steps), gains])
model = Model([steps, gains], layers.GlobalAveragePooling1D()(x))
assert np.allclose(model([np.array([[[2.0], [4.0], [0.0]]]), np.ones((1, 3, 1))]), 3.0)
