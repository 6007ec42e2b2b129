import numpy as np
from tensorflow import keras


def crop(t, like):
    return t[:, : like.shape[1]]


inputs = keras.Input((2,))
wide = keras.layers.Dense(5)(inputs)
model = keras.Model(inputs, keras.layers.Lambda(crop, arguments={"like": inputs})(wide))
assert model(np.ones((1, 2))).shape == (1, 2)
model.save_weights("model.weights.h5")
model.load_weights("model.weights.h5")
