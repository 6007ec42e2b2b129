from tensorflow import keras


@keras.utils.register_keras_serializable(package="train")
class Double(keras.layers.Layer):
    def call(self, x):
        return x * 2


def main():
    keras.Sequential([keras.Input((1,)), Double()]).save("model.keras")
