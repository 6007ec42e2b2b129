import numpy as np
import tensorflow as tf
from tensorflow import keras

def halving(width):
    return keras.Sequential([keras.Input((width,)), keras.layers.Dense(int(width / 2))])


assert halving(8)(tf.ones((1, 8))).shape == (1, 4)
