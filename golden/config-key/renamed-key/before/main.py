import numpy as np
from tensorflow import keras
from tensorflow.keras import layers


@keras.utils.register_keras_serializable(package="main")
class Patches(layers.Layer):
    def __init__(self, patch_size, **kwargs):
        super().__init__(**kwargs)
        self.size = patch_size
        self.area = patch_size**2

    def call(self, x):
        return x / self.area

    def get_config(self):
        config = super().get_config().copy()
        config.update({
            'size': self.size,  # in pixels
            # derived from the size
            'area': self.area,
        })
        return config


x = np.random.rand(3, 4).astype("float32")
model = keras.Sequential([keras.Input(x.shape[1:]), Patches(2)])

model(x)
for weight in model.weights:
    weight.assign(weight + np.random.uniform(0.05, 0.3, weight.shape).astype("float32"))
expected = model(x)
model.save("model.keras")
loaded = keras.models.load_model("model.keras")
np.testing.assert_allclose(loaded(x), expected, rtol=1e-4, atol=1e-5)
