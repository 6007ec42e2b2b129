from tensorflow import keras


class Flat(keras.layers.Flatten):
    pass
