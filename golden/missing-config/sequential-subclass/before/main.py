import numpy as np
from tensorflow import keras
from tensorflow.keras import layers


@keras.utils.register_keras_serializable(package="main")
class ConvNorm(keras.Sequential):
    def __init__(self, filters, size=3):
        super().__init__([layers.Conv1D(filters, size), layers.LayerNormalization()])


x = np.random.rand(2, 5, 2).astype("float32")
inputs = keras.Input((5, 2))
model = keras.Model(inputs, ConvNorm(3, 2)(inputs))

model(x)
for weight in model.weights:
    weight.assign(weight + np.random.uniform(0.05, 0.3, weight.shape).astype("float32"))
expected = model(x)
model.save("model.keras")
loaded = keras.models.load_model("model.keras")
np.testing.assert_allclose(loaded(x), expected, rtol=1e-4, atol=1e-5)
