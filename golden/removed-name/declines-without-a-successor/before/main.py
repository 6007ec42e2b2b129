from tensorflow import keras
from tensorflow.keras import backend as K

inputs = keras.Input((2,))
outputs = keras.layers.Dense(1)(inputs)
model = keras.Model(inputs, outputs)
model.summary()
model.add_loss(outputs[0, 0])
features = K.function([inputs], [outputs])
