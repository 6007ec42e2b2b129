import numpy as np
import tensorflow as tf
from tensorflow import keras
from ported import applied, data, reloads


class Project(keras.layers.Layer):
    def build(self, input_shape):
        self.given = input_shape
        self.leading = list(input_shape)[:-1]
        assert len(input_shape) == 3 and tf.TensorShape(input_shape[1:]).is_fully_defined()
        self.kernel = self.add_weight(name="kernel", shape=(self.width(), 2))

    def width(self):
        return self.given[-1]

    def call(self, x):
        assert x.get_shape().as_list()[-1] == 4  # a real tensor
        return x @ self.kernel

    def compute_output_shape(self, input_shape):
        return list(input_shape[:-1]) + [2]


reloads(applied(Project(), 3, 4), data(2, 3, 4), Project=Project)
