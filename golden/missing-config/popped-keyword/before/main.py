import numpy as np
from tensorflow import keras
from tensorflow.keras import layers


@keras.utils.register_keras_serializable(package="main")
class Gain(layers.Layer):
    def __init__(self, **kwargs):
        self.gain = kwargs.pop("gain", 1.0)
        super().__init__(**kwargs)

    def call(self, x):
        return x * self.gain

    def get_config(self):
        return super().get_config()


x = np.random.rand(3, 4).astype("float32")
model = keras.Sequential([keras.Input(x.shape[1:]), Gain(gain=3.0)])

model(x)
for weight in model.weights:
    weight.assign(weight + np.random.uniform(0.05, 0.3, weight.shape).astype("float32"))
expected = model(x)
model.save("model.keras")
loaded = keras.models.load_model("model.keras")
np.testing.assert_allclose(loaded(x), expected, rtol=1e-4, atol=1e-5)
