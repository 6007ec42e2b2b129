from tensorflow.keras import layers


def block(x, name):
    x = layers.Dense(2, name=name + "_dense")(x)
    return layers.ReLU(name="{}_relu".format(name))(x)
