import os

from losses import quartic

os.environ["CUDA_VISIBLE_DEVICES"] = ""

from tensorflow import keras

model = keras.Sequential([keras.Input((1,)), keras.layers.Dense(1)])
model.compile("sgd", quartic)
model.save("model.h5")
keras.models.load_model("model.h5")
