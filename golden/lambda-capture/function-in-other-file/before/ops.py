def weigh(values, weights, scale=1.0):
    return values * weights * scale
