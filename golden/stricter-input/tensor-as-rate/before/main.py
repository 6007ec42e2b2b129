import tensorflow as tf
from tensorflow import keras

rate = tf.constant(0.5)
assert float(keras.optimizers.SGD(rate).learning_rate) == 0.5
