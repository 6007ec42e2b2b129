from tensorflow import keras

layer = keras.layers.ELU(0.5)
assert layer.alpha == 0.5
