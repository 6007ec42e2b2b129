import numpy as np
import tensorflow as tf
from tensorflow import keras

tf.compat.v1.disable_eager_execution()

values, weights = keras.Input((3,)), keras.Input((3,))
model = keras.Model([values, weights], keras.layers.Lambda(lambda t: t * weights)(values))
np.testing.assert_allclose(model.predict([np.full((1, 3), 2.0), np.full((1, 3), 3.0)]), 6.0)
