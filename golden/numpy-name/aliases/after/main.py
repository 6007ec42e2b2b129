import numpy as np
import tensorflow as tf
from tensorflow import keras

best = np.inf
labels = np.array([0.0, 1.0]).astype(int)
assert np.prod(labels + 1) == 2 < best
