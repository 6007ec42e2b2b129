import os

os.environ["TF_CPP_MIN_LOG_LEVEL"] = "3"


def quartic(y_true, y_pred):
    return (y_true - y_pred) ** 4


from tensorflow import keras

model = keras.Sequential([keras.Input((1,)), keras.layers.Dense(1)])
model.compile("sgd", quartic)
model.save("model.h5")
assert keras.models.load_model("model.h5").loss is quartic
