import contextlib

from tensorflow import keras

OPTIMIZERS = {"adam": keras.optimizers.Adam}
with contextlib.suppress(ImportError):
    import tensorflow_addons as tfa

    OPTIMIZERS["lamb"] = tfa.optimizers.LAMB

assert OPTIMIZERS["adam"]().get_config()
