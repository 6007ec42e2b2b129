from keras.engine import data_adapter
from keras.preprocessing import text
from keras.utils import generic_utils

REGISTRY = generic_utils.get_custom_objects()
