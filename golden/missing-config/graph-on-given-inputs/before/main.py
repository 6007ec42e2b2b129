import numpy as np
import tensorflow as tf
from tensorflow import keras

from ported import data, reloads


@keras.utils.register_keras_serializable(package="main")
class Tower(keras.Model):
    def __init__(self, inputs, widths, *args, **kwargs):
        x = inputs
        for width in widths:
            x = keras.layers.Dense(width)(x)
        super().__init__(inputs=inputs, outputs=x, *args, **kwargs)


model = Tower(keras.Input((3,)), [4, 2])
model.save("tower.keras")
reloads(model, data(2, 3))
