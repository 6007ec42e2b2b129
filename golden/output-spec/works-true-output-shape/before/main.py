from tensorflow import keras
from ported import applied, data, reloads


@keras.utils.register_keras_serializable()
class Halves(keras.layers.Layer):
    def call(self, inputs):
        return inputs[:, ::2]

    def compute_output_shape(self, input_shape):
        return (input_shape[0], input_shape[1] // 2)


reloads(applied(Halves(), 4), data(2, 4), expected=data(2, 4)[:, ::2])
