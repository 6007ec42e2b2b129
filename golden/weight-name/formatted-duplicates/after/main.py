import numpy as np
from tensorflow import keras
from tensorflow.keras import layers


@keras.utils.register_keras_serializable(package="main")
class Context(layers.Layer):
    def build(self, input_shape):
        self.W = self.add_weight(shape=(4,), name="W")
        self.u = self.add_weight(shape=(4,), name="{}_W".format(self.name))

    def call(self, x):
        return x * self.W + self.u


x = np.random.rand(3, 4).astype("float32")
model = keras.Sequential([keras.Input(x.shape[1:]), Context()])

model(x)
for weight in model.weights:
    weight.assign(weight + np.random.uniform(0.05, 0.3, weight.shape).astype("float32"))
expected = model(x)
model.save("model.h5")
loaded = keras.models.load_model("model.h5")
np.testing.assert_allclose(loaded(x), expected, rtol=1e-4, atol=1e-5)
