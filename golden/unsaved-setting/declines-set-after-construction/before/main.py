import numpy as np
import tensorflow as tf
from tensorflow import keras


@keras.utils.register_keras_serializable()
class Sketch(keras.layers.Layer):
    def __init__(self, **kwargs):
        super().__init__(**kwargs)
        self.temperature = 1.0

    def call(self, x):
        return x / self.temperature


model = keras.Sequential([keras.Input((4,)), Sketch(), keras.layers.Dense(2)])
model.layers[0].temperature = 0.25
x = np.ones((2, 4), "float32")
expected = model(x)
model.save("model.keras")
np.testing.assert_allclose(keras.models.load_model("model.keras")(x), expected, atol=1e-5)
