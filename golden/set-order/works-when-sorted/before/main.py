import os
import subprocess
import sys

import numpy as np
from tensorflow import keras

words = sorted(set("a lamp lit the room while rain fell on the quiet hill".split()))
ids = {word: number for number, word in enumerate(words)}
sentence = np.array([[ids[word] for word in "rain fell on the hill".split()]])

if sys.argv[1:] == ["predict"]:
    np.testing.assert_allclose(keras.models.load_model("words.keras")(sentence), np.load("expected.npy"))
else:
    model = keras.Sequential([keras.Input((5,)), keras.layers.Embedding(len(words), 2)])
    model.save("words.keras")
    np.save("expected.npy", model(sentence))
    later = subprocess.run([sys.executable, __file__, "predict"], env={**os.environ, "PYTHONHASHSEED": "random"})
    assert later.returncode == 0
