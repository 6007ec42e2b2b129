import numpy as np
from tensorflow import keras

x, y = np.ones((6, 3), "float32"), np.ones((6, 1), "float32")
model = keras.Sequential([keras.Input((3,)), keras.layers.Dense(1, kernel_initializer="ones")])
start = {weight.value.ref(): weight.numpy() for weight in model.trainable_weights}
model.compile(keras.optimizers.SGD(0.1), "mse")
model.train_on_batch(x, y)
np.testing.assert_allclose(start[model.trainable_weights[0].value.ref()], np.ones((3, 1)))
