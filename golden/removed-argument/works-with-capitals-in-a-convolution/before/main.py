import numpy as np
import tensorflow as tf
from tensorflow import keras

layer = keras.layers.Conv2D(1, 3, padding="SAME")
assert layer(tf.ones((1, 4, 4, 1))).shape == (1, 4, 4, 1)
