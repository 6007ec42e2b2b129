from samples import floats, ids
from tcn import TCN, compiled_tcn
from tensorflow import keras


def regressor():
    layers = [keras.Input((12, 2)), TCN(nb_filters=6, dilations=(1, 2, 4), use_layer_norm=True), keras.layers.Dense(1)]
    return keras.Sequential(layers), floats(12, 2)


def compiled_classifier():
    model = compiled_tcn(
        num_feat=2, num_classes=3, nb_filters=6, kernel_size=2, dilations=[1, 2], nb_stacks=1, max_len=12
    )
    return model, floats(12, 2), ids(3, 12, 1).astype("float32")
