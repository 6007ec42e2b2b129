from tensorflow import keras

import train

train.main()
keras.models.load_model("model.keras")
