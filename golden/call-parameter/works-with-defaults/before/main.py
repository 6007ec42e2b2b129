import tensorflow as tf
from tensorflow import keras
from ported import applied, data, reloads


@keras.utils.register_keras_serializable()
class Noisy(keras.layers.Layer):
    def call(self, inputs, training=False, mask=None):
        return inputs + tf.random.normal(tf.shape(inputs)) if training else inputs


reloads(applied(Noisy(), 4), data(2, 4), expected=data(2, 4))
