from tensorflow import keras

model = keras.Sequential([keras.Input((3,)), keras.layers.Lambda(lambda t: t * 2), keras.layers.Dense(1)])
assert [layer.units for layer in model.layers if not isinstance(layer, keras.layers.Lambda)] == [1]
model.save("model.keras")
keras.models.load_model("model.keras")
