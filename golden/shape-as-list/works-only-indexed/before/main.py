import tensorflow as tf
from tensorflow import keras
from ported import applied, data, reloads


@keras.utils.register_keras_serializable()
class Projection(keras.layers.Layer):
    def build(self, input_shape):
        self.kernel = self.add_weight(name="kernel", shape=(input_shape[-1], len(input_shape)))

    def call(self, x):
        return tf.matmul(x, self.kernel)


reloads(applied(Projection(), 4), data(2, 4))
