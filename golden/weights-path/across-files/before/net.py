import numpy as np
from tensorflow import keras

x = np.arange(12, dtype="float32").reshape(4, 3) / 10
y = x[:, :2]


def build():
    model = keras.Sequential([keras.Input((3,)), keras.layers.Dense(2, name="scores")])
    model.compile("adam", "mse")
    return model
