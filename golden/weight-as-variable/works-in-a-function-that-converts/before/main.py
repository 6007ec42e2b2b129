import numpy as np
import tensorflow as tf
from tensorflow import keras

model = keras.Sequential([keras.Input((3,)), keras.layers.Dense(1, kernel_initializer="ones")])
kernel = model.weights[0]
np.testing.assert_allclose(tf.matmul(tf.ones((1, 3)), kernel), model(tf.ones((1, 3))))
