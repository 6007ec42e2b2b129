import numpy as np
import tensorflow as tf
from tensorflow import keras


def overlap(y_true, y_pred):
    y_true = tf.cast(y_true, y_pred.dtype)
    return tf.reduce_sum(y_true * y_pred)


batches = tf.data.Dataset.from_tensors((np.ones((4, 2), "float32"), np.ones((4, 1))))
model = keras.Sequential([keras.Input((2,)), keras.layers.Dense(1, kernel_initializer="ones")])
model.compile("sgd", "mse", metrics=[overlap])
assert model.evaluate(batches, verbose=0)[1] == 8
