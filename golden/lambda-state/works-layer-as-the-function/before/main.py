from tensorflow import keras

import roundtrip


def make():
    dense = keras.layers.Dense(3)
    dense.build((None, 4))
    return keras.Sequential([keras.Input((4,)), keras.layers.Lambda(dense)])


roundtrip.check(make, weights=2)
