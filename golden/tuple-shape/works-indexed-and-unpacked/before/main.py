from tensorflow import keras
from ported import applied, data, reloads


@keras.utils.register_keras_serializable()
class Bias(keras.layers.Layer):
    def build(self, input_shape):
        _, *sizes = input_shape
        self.bias = self.add_weight(name="bias", shape=(*sizes[:-1], input_shape[-1]))

    def call(self, x):
        return x + self.bias


reloads(applied(Bias(), 2, 3), data(4, 2, 3))
