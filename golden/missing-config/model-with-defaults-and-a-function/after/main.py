import numpy as np
import tensorflow as tf
from tensorflow import keras
from tensorflow.keras import layers

x = tf.reshape(tf.range(8.0), (2, 4)) / 10


@keras.utils.register_keras_serializable()
class Net(keras.Model):
    def __init__(self, widths=(2,), activation=None, **kwargs):
        super().__init__(**kwargs)
        self.widths = widths
        self.activation = activation
        self.stack = [layers.Dense(width, activation=activation) for width in widths]

    def call(self, x):
        for layer in self.stack:
            x = layer(x)
        return x

    def get_config(self):
        return {
            **super().get_config(),
            "widths": self.widths,
            "activation": getattr(self.activation, "__name__", self.activation),
        }

    @classmethod
    def from_config(cls, config):
        config = dict(config)
        if "activation" in config:
            config["activation"] = keras.activations.get(config["activation"])
        return super().from_config(config)


model = Net([3, 2], activation=tf.nn.swish)
expected = model(x)
model.save("model.keras")
loaded = keras.models.load_model("model.keras")
np.testing.assert_allclose(loaded(x), expected, atol=1e-5)
