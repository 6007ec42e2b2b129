import numpy as np
import tensorflow as tf
from tensorflow import keras

rows, labels = [[0.0, 1.0], [1.0, 0.0]], [1, 0]
model = keras.Sequential([keras.Input((2,)), keras.layers.Dense(1)])
model.compile("sgd", "mse")
assert np.isfinite(model.fit(np.array(rows), np.array(labels), verbose=0).history["loss"][0])
