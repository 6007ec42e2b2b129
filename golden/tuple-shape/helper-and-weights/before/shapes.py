def channels(shape):
    return shape.as_list()[-1]
