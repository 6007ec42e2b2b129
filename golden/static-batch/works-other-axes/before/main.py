import tensorflow as tf
from tensorflow import keras
from ported import applied, data, reloads


@keras.utils.register_keras_serializable()
class Fold(keras.layers.Layer):
    def call(self, inputs):
        return tf.reshape(inputs, (tf.shape(inputs)[0], inputs.shape[1] // 2, 2))


reloads(applied(Fold(), 4), data(2, 4), expected=data(2, 2, 2))
