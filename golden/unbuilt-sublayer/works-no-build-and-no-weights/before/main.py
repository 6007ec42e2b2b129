import numpy as np
import tensorflow as tf
from tensorflow import keras


@keras.utils.register_keras_serializable(package="main")
class Gate(keras.layers.Layer):
    def __init__(self, **kwargs):
        super().__init__(**kwargs)
        self.relu = keras.layers.ReLU()

    def call(self, x):
        return self.relu(x)

    def compute_output_shape(self, input_shape):
        return input_shape


inputs = keras.Input((4,))
keras.Model(inputs, Gate()(inputs)).save("model.keras")
assert keras.models.load_model("model.keras")(np.ones((1, 4))).shape == (1, 4)
