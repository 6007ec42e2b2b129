import numpy as np
import tensorflow as tf
from tensorflow import keras

class Head(keras.layers.Layer):
    def __init__(self, width, gain=1.0, *args, **kwargs):
        super().__init__()
        self.dense = keras.layers.Dense(width)
        self.gain = gain

    def call(self, rows):
        return self.dense(rows) * self.gain


@keras.utils.register_keras_serializable()
class Scorer(keras.Model):
    def __init__(self, width=8, *args, **kwargs):
        super().__init__()
        self.width = width
        self.head = Head(width, *args, **kwargs)

    def call(self, rows):
        return self.head(rows)

    def get_config(self):
        return {**super().get_config(), "width": self.width, "gain": self.head.gain}


rows = np.ones((2, 3), "float32")
model = Scorer(width=2, gain=3.0)
expected = model(rows)
model.save("scorer.keras")
restored = keras.models.load_model("scorer.keras")
np.testing.assert_allclose(restored(rows), expected, atol=1e-6)
