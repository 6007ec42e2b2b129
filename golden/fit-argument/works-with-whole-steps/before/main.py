import numpy as np
from tensorflow import keras

x, y = np.ones((6, 3), "float32"), np.ones((6, 1), "float32")
model = keras.Sequential([keras.Input((3,)), keras.layers.Dense(1, kernel_initializer="ones")])
model.compile("sgd", "mse")
model.fit(x, y, batch_size=2, steps_per_epoch=len(x) // 2, verbose=0)
assert int(model.optimizer.iterations.numpy()) == 3
