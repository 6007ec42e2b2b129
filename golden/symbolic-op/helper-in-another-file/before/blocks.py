from tensorflow import roll
from tensorflow.keras import backend as K


def rolled(x, steps):
    # Each layer keeps the shift that it was given, and not the last one.
    for shift in range(steps):
        x = roll(x, shift, axis=1)
    assert K.ndim(x) == 2
    return K.sum(K.stack([x, x]), axis=0)
