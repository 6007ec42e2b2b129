def channels(shape):
    return list(shape)[-1]
