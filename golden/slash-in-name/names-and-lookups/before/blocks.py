from tensorflow.keras import layers


def block(x, name):
    x = layers.Dense(2, name=name + "/dense")(x)
    return layers.ReLU(name="{}/relu".format(name))(x)
