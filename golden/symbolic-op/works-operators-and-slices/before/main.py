import tensorflow as tf
from tensorflow import keras
from ported import applied, data, reloads

inputs = keras.Input((4,))
hidden = keras.layers.Dense(4)(inputs)
scale = float(tf.sqrt(4.0))
model = keras.Model(inputs, (hidden * scale + inputs)[:, :2])
reloads(applied(model, 4), data(2, 4))
