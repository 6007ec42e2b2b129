import numpy as np
from tensorflow import keras

from model import Classifier

rng = np.random.default_rng(0)
is_noisy = rng.integers(2, size=(256, 1))
windows = (rng.normal(size=(256, 12)) * (0.2 + is_noisy)).astype("float32")

model = Classifier()
model.compile(keras.optimizers.Adam(0.01), "binary_crossentropy")
model.fit(windows, is_noisy, epochs=50, verbose=2)
model.save_weights("classifier")

served = Classifier()
served.load_weights("classifier")
np.testing.assert_allclose(served(windows), model(windows), atol=1e-6)
