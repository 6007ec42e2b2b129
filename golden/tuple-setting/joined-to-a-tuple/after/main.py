import numpy as np
import tensorflow as tf
from tensorflow import keras

@keras.utils.register_keras_serializable()
class Pad(keras.layers.Layer):
    def __init__(self, sizes, **kwargs):
        super().__init__(**kwargs)
        self.sizes = sizes
        self.paddings = np.reshape((0, 0) + sizes, (2, 2))

    def call(self, rows):
        return tf.pad(rows, self.paddings)

    def get_config(self):
        return {**super().get_config(), "sizes": list(self.sizes)}

    @classmethod
    def from_config(cls, config):
        if isinstance(config.get("sizes"), list):
            config = {**config, "sizes": tuple(config["sizes"])}
        return super().from_config(config)


model = keras.Sequential([keras.Input((2,)), Pad((1, 2))])
model.save("pad.keras")
assert keras.models.load_model("pad.keras")(tf.ones((1, 2))).shape == (1, 5)
