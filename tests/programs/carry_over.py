"""Follows the advice that a fix which adds weights gives for carrying an old file over."""

import numpy as np
import tensorflow as tf


class Old(tf.keras.layers.Layer):
    def build(self, shape):
        self.first = tf.keras.layers.Dense(3)
        self.gate = self.gated(tf.keras.layers.Dense(3, kernel_initializer="ones"))
        self.norm = tf.keras.layers.BatchNormalization()
        self.last = tf.keras.layers.Dense(3)

    def gated(self, dense):
        return lambda x: x * dense(x)

    def call(self, x):
        return self.last(self.norm(self.gate(self.first(x))))


class New(Old):
    def gated(self, dense):
        self.dense = dense
        return super().gated(dense)


x = tf.ones((2, 3))
old, new = tf.keras.Sequential([Old()]), tf.keras.Sequential([New()])
old(x), new(x)
old.set_weights([np.random.uniform(0.1, 1, weight.shape) for weight in old.get_weights()])

added = {id(weight) for weight in new.layers[0].dense.weights}
for weight, value in zip([w for w in new.weights if id(w) not in added], old.get_weights(), strict=True):
    weight.assign(value)
np.testing.assert_allclose(new(x), old(x), rtol=1e-5)
