import efficientnet.tfkeras as efn
from efficientnet.model import DEFAULT_BLOCKS_ARGS
from samples import floats

SHORTENED = {"weights": None, "blocks_args": DEFAULT_BLOCKS_ARGS[:2]}
IMAGES = 100 * floats(1, 1, 3) + 20 * floats(32, 32, 3)  # tinted, as pooling would average plain noise away


def classifier():
    return efn.EfficientNetB0(input_shape=(32, 32, 3), classes=4, **SHORTENED), IMAGES


def backbone():
    # With input_tensor=, it fails on Keras 2 as well.
    return efn.EfficientNetB0(input_shape=(32, 32, 3), include_top=False, pooling="avg", **SHORTENED), IMAGES
