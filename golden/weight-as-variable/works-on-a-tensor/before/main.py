import numpy as np
import tensorflow as tf
from tensorflow import keras

rows = tf.ones((2, 3))
assert {rows.ref(): "rows"}[rows.ref()] == "rows"
assert tf.Variable(rows).get_shape() == (2, 3)
