def expand(x, count):
    return x[:, None] * count


def spread(x, **modules):
    layers = modules["layers"]
    return layers.Lambda(expand, arguments={"count": 2})(x)
