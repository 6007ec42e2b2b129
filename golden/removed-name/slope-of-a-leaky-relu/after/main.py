from tensorflow import keras

def slopes(model):
    return [
        float(layer.negative_slope)
        for layer in model.layers
        if isinstance(layer, keras.layers.LeakyReLU)
    ]


assert slopes(keras.Sequential([keras.Input((2,)), keras.layers.LeakyReLU(0.5)])) == [0.5]
