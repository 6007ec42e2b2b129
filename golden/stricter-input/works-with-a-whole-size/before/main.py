import tensorflow as tf
from tensorflow import keras

width = 8
assert keras.Sequential([keras.Input((width,)), keras.layers.Dense(width // 2)])(tf.ones((1, 8))).shape == (1, 4)
