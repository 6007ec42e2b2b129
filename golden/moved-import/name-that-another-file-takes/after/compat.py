from tensorflow.keras.preprocessing import text
from keras import utils as generic_utils

REGISTRY = generic_utils.get_custom_objects()
