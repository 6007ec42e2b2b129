import tensorflow as tf
from tensorflow import keras
from tensorflow.keras import backend as K

from ported import applied, data


class Flat(keras.layers.Layer):
    def call(self, x):
        return K.reshape(x, (tf.shape(x)[0], -1))


assert applied(Flat(), 3, 2)(data(5, 3, 2)).shape == (5, 6)
