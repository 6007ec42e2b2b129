import numpy as np
import tensorflow as tf
from tensorflow import keras


@keras.utils.register_keras_serializable(package="main")
class Scaled(keras.layers.Layer):
    def __init__(self, gain, **kwargs):
        super().__init__(**kwargs)
        self.gain = gain

    def call(self, t):
        return t * self.gain

    def get_config(self):
        return {**super().get_config(), "gain": self.gain}


def make(gains, order):
    rows = keras.Input((2,))
    scaled = Scaled(gain=gains[order[0]])(rows)
    return keras.Model(rows, scaled)


model = make([2.0, 3.0, 5.0], [2, 0])
model.save("scaled.keras")
restored = keras.models.load_model("scaled.keras")
np.testing.assert_allclose(restored(np.ones((1, 2), "float32")), [[5.0, 5.0]])
