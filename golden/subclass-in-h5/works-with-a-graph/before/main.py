import numpy as np
import tensorflow as tf
from tensorflow import keras

model = keras.Sequential([keras.Input((2,)), keras.layers.Dense(1)])
model.save("line.h5")
np.testing.assert_allclose(keras.models.load_model("line.h5")(tf.ones((1, 2))), model(tf.ones((1, 2))))
