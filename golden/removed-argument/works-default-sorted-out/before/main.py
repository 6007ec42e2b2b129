import numpy as np
from tensorflow import keras


def make_loss(reduction="auto"):
    if reduction == "auto":
        return keras.losses.MeanAbsoluteError()
    return keras.losses.MeanAbsoluteError(reduction=reduction)


assert float(make_loss()(np.ones((2, 1)), np.zeros((2, 1)))) == 1
assert float(make_loss("sum")(np.ones((2, 1)), np.zeros((2, 1)))) == 2
