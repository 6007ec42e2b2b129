import tensorflow as tf
from tensorflow import keras


def mean(steps):
    return tf.reduce_mean(steps, axis=1)


model = keras.Sequential([keras.Input((3, 2)), keras.layers.Dense(2)])
assert globals()["mean"](model(tf.ones((1, 3, 2)))).shape == (1, 2)
