import numpy as np
import tensorflow as tf
from tensorflow import keras
from tensorflow.keras import layers

x = tf.reshape(tf.range(8.0), (2, 4)) / 10


class Mixer(layers.Layer):
    def __init__(self, width, spread=1, dense=layers.Dense, activation=keras.activations.gelu, **kwargs):
        super().__init__(**kwargs)
        self.width, self.spread, self.dense, self.activation = width, spread, dense, activation

    def build(self, input_shape):
        wide = input_shape[:-1] + (input_shape[-1] * self.spread,)
        gate = self.dense(wide[-1], activation="sigmoid")
        self.steps = [self.dense(wide[-1]), layers.Activation(self.activation), lambda t: t * gate(t)]
        self.steps += [self.dense(self.width)]

    def call(self, x):
        for step in self.steps:
            x = step(x)
        return x

    def get_config(self):
        config = super().get_config()
        config["width"] = self.width
        config["dense"] = self.dense
        config["activation"] = self.activation
        return config


inputs = keras.Input((4,))
model = keras.Model(inputs, Mixer(2, spread=3)(inputs))
for path in ("model.keras", "saved"):
    model.save(path)
    np.testing.assert_allclose(keras.models.load_model(path)(x), model(x), atol=1e-5)
