try:
    import tensorflow.keras as keras
except ImportError:
    import keras

Layer = keras.layers.Layer
