from tensorflow.keras.layers import Layer as KerasLayer


class Base(KerasLayer):
    is_learnt = True
