from tensorflow import keras

rate = keras.optimizers.schedules.ExponentialDecay(0.5, 10, 0.5)
assert float(keras.optimizers.SGD(rate).learning_rate) == 0.5
