import numpy as np
import tensorflow as tf
from tensorflow import keras
from tensorflow.keras import layers


@keras.utils.register_keras_serializable(package="main")
class Widen(layers.Layer):
    def __init__(self, factor, **kwargs):
        super().__init__(**kwargs)
        self.factor = factor
        self.width = 4 * factor

    def call(self, x):
        return tf.tile(x, [1, self.factor])

    def get_config(self):
        return {**super().get_config(), "factor": self.factor, "width": self.width}


x = np.random.rand(3, 4).astype("float32")
model = keras.Sequential([keras.Input(x.shape[1:]), Widen(2)])
assert model.layers[0].get_config()["width"] == 8

model(x)
for weight in model.weights:
    weight.assign(weight + np.random.uniform(0.05, 0.3, weight.shape).astype("float32"))
expected = model(x)
model.save("model.keras")
loaded = keras.models.load_model("model.keras")
np.testing.assert_allclose(loaded(x), expected, rtol=1e-4, atol=1e-5)
