import numpy as np
import tensorflow as tf
from tensorflow import keras

left, right = keras.Input((2,)), keras.Input((2,))
model = keras.Model([left, right], keras.layers.Add()([left, right]))
states, actions = np.ones((1, 2), "float32"), tf.ones((1, 2))
np.testing.assert_allclose(model([tf.convert_to_tensor(states), actions]), [[2, 2]])
