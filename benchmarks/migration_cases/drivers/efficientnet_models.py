import efficientnet.tfkeras as efn
from efficientnet.model import DEFAULT_BLOCKS_ARGS
from samples import floats


def shortened_b0():
    model = efn.EfficientNetB0(weights=None, input_shape=(32, 32, 3), classes=4, blocks_args=DEFAULT_BLOCKS_ARGS[:2])
    tint = 100 * floats(1, 1, 3)  # pooling would average plain noise away
    return model, tint + 20 * floats(32, 32, 3)
