import numpy as np
import tensorflow as tf
from tensorflow import keras

best = np.inf if np.__version__ >= "2" else np.Inf
assert best > 1
