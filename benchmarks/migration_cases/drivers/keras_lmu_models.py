import keras_lmu
from samples import floats
from tensorflow import keras


def _model(lmu):
    inputs = keras.Input((10, 3))
    return keras.Model(inputs, keras.layers.Dense(2)(lmu(inputs))), floats(10, 3)


def feedforward():
    return _model(keras_lmu.LMU(memory_d=1, order=8, theta=10, hidden_cell=keras.layers.SimpleRNNCell(6)))


def recurrent():
    cell = keras.layers.SimpleRNNCell(6)
    return _model(
        keras_lmu.LMU(memory_d=2, order=4, theta=10, hidden_cell=cell, hidden_to_memory=True, memory_to_memory=True)
    )
