import numpy as np
import tensorflow as tf
from tensorflow import keras


@keras.utils.register_keras_serializable()
class Sketch(keras.layers.Layer):
    def __init__(self, temperature=1.0, **kwargs):
        super().__init__(**kwargs)
        self.temperature = temperature

    def call(self, x):
        return x / self.temperature

    def build(self, input_shape):
        self.temperature = self.temperature * input_shape[-1] ** 0.5

    def get_config(self):
        return {**super().get_config(), "temperature": self.temperature}


model = keras.Sequential([keras.Input((4,)), Sketch(), keras.layers.Dense(2)])
x = np.ones((2, 4), "float32")
expected = model(x)
model.save("model.keras")
np.testing.assert_allclose(keras.models.load_model("model.keras")(x), expected, atol=1e-5)
