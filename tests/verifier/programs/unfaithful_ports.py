"""Each model differs between the generations, but for the last four."""

import random

import numpy as np
import tensorflow as tf
from tensorflow import keras
from tensorflow.keras import layers

KERAS3 = hasattr(keras, "ops")


def save(name, *stack):
    keras.Sequential([keras.Input((2,)), *stack]).save_weights(f"{name}.weights.h5")


class Distilled(keras.Model):
    def __init__(self):
        super().__init__()
        self.head, self.auxiliary = layers.Dense(2), layers.Dense(3)

    def call(self, x, training=False):
        if training and not KERAS3:
            self.add_loss(tf.reduce_sum(self.auxiliary(x)))
        return self.head(x)


class Noise(layers.Layer):
    def call(self, x):
        return x + tf.random.normal(tf.shape(x))


changed = layers.Dense(2, "hard_sigmoid")  # Keras 3 gave it another slope
save("activation", layers.Dense(2), changed, layers.Dense(2))
save("faint", layers.Dense(2, "hard_sigmoid"), layers.Rescaling(1e-7), layers.Dense(2))
save("noisy", layers.Dense(2, "hard_sigmoid"), Noise(), layers.Dense(2))
save("bias", layers.Dense(2, use_bias=not KERAS3))
save("frozen", layers.Dense(2, trainable=not KERAS3))
distilled = Distilled()
distilled(np.ones((1, 2)), training=True)
distilled.save_weights("auxiliary.weights.h5")
save("vocabulary", layers.IntegerLookup(vocabulary=[0, 1] if KERAS3 else [1, 0]), layers.Embedding(3, 2))

if KERAS3:
    save("extra", layers.Dense(5))
save("varying", layers.Dense(2), layers.Rescaling(10 ** random.uniform(-2, 20)))
save("noisy-same", layers.Dense(2), Noise(), layers.Dense(2))
save("same", layers.Dense(2))
