import numpy as np
import tensorflow as tf
from tensorflow import keras

left, right = keras.Input((2,)), keras.Input((2,))
model = keras.Model([left, right], keras.layers.Add()([left, right]))
np.testing.assert_allclose(model.predict([np.ones((1, 2)), np.ones((1, 2))], verbose=0), [[2, 2]])
