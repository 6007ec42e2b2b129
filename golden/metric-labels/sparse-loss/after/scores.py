import tensorflow as tf
import tensorflow.keras.backend as K


def hits(truth, guess):
    truth = tf.cast(truth, guess.dtype)
    best = K.cast(K.argmax(guess, axis=-1), K.floatx())
    return K.cast(K.equal(K.squeeze(truth, -1), best), K.floatx())
