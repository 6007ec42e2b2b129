import tensorflow.python.keras.backend as K
from tensorflow.python.keras.engine.base_layer import Layer
from tensorflow.python.keras.utils import generic_utils


class Gain(Layer):
    def build(self, input_shape):
        self.gain = self.add_weight(name="gain", shape=generic_utils.to_list(1))

    def call(self, x):
        return K.abs(x) * self.gain
