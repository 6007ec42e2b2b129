import numpy as np
from tensorflow import keras

entry = keras.Input((2,))
width = keras.layers.Dense(1, kernel_initializer="zeros", name="width")(entry)
depth = keras.layers.Dense(1, kernel_initializer="zeros", name="depth")(entry)
model = keras.Model(entry, [width, depth])
x, targets = np.ones((4, 2)), [np.full((4, 1), 2.0), np.full((4, 1), 5.0)]
model.compile("sgd", "mse", metrics=[["mae"] for _ in model.outputs])
log = model.fit(x, targets, batch_size=4, verbose=0).history
# A flat list of metrics applies to every output.
np.testing.assert_allclose([log["width_mae"], log["depth_mae"]], [[2], [5]], rtol=1e-5)
np.testing.assert_allclose(log["loss"], [29], rtol=1e-5)
