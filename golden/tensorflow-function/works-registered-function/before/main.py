import tensorflow as tf
from tensorflow import keras
from ported import applied, data, reloads


@keras.utils.register_keras_serializable()
def squared_relu(x):
    return tf.square(tf.nn.relu(x))


reloads(applied(keras.layers.Dense(2, activation=squared_relu), 3), data(2, 3))
