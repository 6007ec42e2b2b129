import subprocess
import sys

from tensorflow import keras

subprocess.run([sys.executable, "train.py"], check=True)
keras.models.load_model("model.keras")
