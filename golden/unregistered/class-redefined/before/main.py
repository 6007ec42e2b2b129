import numpy as np
import tensorflow as tf
from tensorflow import keras


class Scale(keras.layers.Layer):
    def call(self, x):
        return x * 2


first = keras.Sequential([keras.Input((1,)), Scale()])
first.save("first.keras")


class Scale(keras.layers.Layer):
    def call(self, x):
        return x * 100


second = keras.Sequential([keras.Input((1,)), Scale()])
second.save("second.keras")
assert keras.models.load_model("first.keras")(np.ones((1, 1))) == 2
assert keras.models.load_model("second.keras")(np.ones((1, 1))) == 100
