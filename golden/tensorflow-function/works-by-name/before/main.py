from tensorflow import keras
from ported import applied, data, reloads

layer = keras.layers.Dense(2, activation="gelu", kernel_initializer="he_normal", kernel_regularizer="l2")
reloads(applied(layer, 3), data(2, 3))
