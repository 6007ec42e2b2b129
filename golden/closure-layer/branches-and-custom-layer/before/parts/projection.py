from tensorflow.keras.layers import Dense


class Projection(Dense):
    pass
