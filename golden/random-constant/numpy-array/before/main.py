import numpy as np
import tensorflow as tf
from tensorflow import keras


@keras.utils.register_keras_serializable()
class Sketch(keras.layers.Layer):
    def build(self, input_shape):
        self.basis = np.random.randn(input_shape[-1], 3) / 2

    def call(self, x):
        return tf.matmul(x, self.basis)


model = keras.Sequential([keras.Input((4,)), Sketch(), keras.layers.Dense(2)])
x = np.ones((2, 4), "float32")
expected = model(x)
model.save("model.keras")
np.testing.assert_allclose(keras.models.load_model("model.keras")(x), expected, atol=1e-5)
