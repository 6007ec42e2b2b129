def channels(shape):
    return shape[-1]
