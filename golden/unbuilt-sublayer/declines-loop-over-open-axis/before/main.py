import numpy as np
import tensorflow as tf
from tensorflow import keras


@keras.utils.register_keras_serializable(package="main")
class Head(keras.layers.Layer):
    def __init__(self, **kwargs):
        super().__init__(**kwargs)
        self.dense = keras.layers.Dense(4)

    def call(self, x):
        return tf.stack([self.dense(step) for step in tf.unstack(x, axis=1)], axis=1)

    def compute_output_shape(self, input_shape):
        return input_shape


inputs = keras.Input((None, 4))
model = keras.Model(inputs, Head()(inputs))
expected = model(np.ones((1, 2, 4)))
model.save("model.keras")
np.testing.assert_allclose(keras.models.load_model("model.keras")(np.ones((1, 2, 4))), expected)
