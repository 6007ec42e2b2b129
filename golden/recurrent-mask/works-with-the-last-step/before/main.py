import numpy as np
from tensorflow import keras

keras.utils.set_random_seed(1)
model = keras.Sequential(
    [
        keras.Input((None,), dtype="int32"),
        keras.layers.Embedding(9, 4, mask_zero=True, embeddings_initializer="ones"),
        keras.layers.SimpleRNN(2),
    ]
)
# Padding must not change the answer.
short = model(np.array([[3, 7]]))
padded = model(np.array([[3, 7, 0, 0, 0]]))
np.testing.assert_allclose(padded, short, atol=1e-5)
