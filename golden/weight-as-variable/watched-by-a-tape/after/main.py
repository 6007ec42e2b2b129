import numpy as np
import tensorflow as tf
from tensorflow import keras

model = keras.Sequential([keras.Input((3,)), keras.layers.Dense(1, kernel_initializer="ones")])
kernel = model.weights[0]
with tf.GradientTape(watch_accessed_variables=False) as tape:
    tape.watch(kernel.value)
    total = tf.reduce_sum(model(tf.ones((2, 3))))
np.testing.assert_allclose(tape.gradient(total, kernel), np.full((3, 1), 2.0))
