import numpy as np
from tensorflow import keras


@keras.utils.register_keras_serializable()
class Affine(keras.layers.Layer):
    def build(self, input_shape):
        size = input_shape[-1]
        self.slope = self.add_weight(name="slope", shape=(size,), initializer="ones")
        self.intercept = self.add_weight(name="coef", shape=(size,), initializer="zeros")

    def call(self, x):
        return x * self.slope + self.intercept


model = keras.Sequential([keras.Input((5,)), Affine()])
rng = np.random.default_rng(0)
model.set_weights([rng.normal(size=w.shape) for w in model.get_weights()])
x = rng.normal(size=(4, 5)).astype("float32")
expected = model(x)
model.save("model.h5")
restored = keras.models.load_model("model.h5")
np.testing.assert_allclose(restored(x), expected, atol=1e-5)
