import numpy as np
from tensorflow import keras

base = keras.Sequential([keras.Input((3,)), keras.layers.Dense(1, kernel_initializer="ones")])
base.trainable = False
model = keras.Sequential([keras.Input((3,)), base, keras.layers.Dense(1, kernel_initializer="ones")])
model.compile("sgd", "mse")
model.train_on_batch(np.ones((4, 3)), np.zeros((4, 1)))
np.testing.assert_array_equal(base.layers[0].kernel.numpy(), 1)
