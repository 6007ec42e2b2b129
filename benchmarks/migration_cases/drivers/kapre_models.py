from kapre import STFT, Delta, Magnitude, MagnitudeToDecibel
from kapre.composed import get_stft_magnitude_layer
from samples import floats
from tensorflow import keras

AUDIO = (256, 1)


def _classifier(*front):
    head = [
        keras.layers.Conv2D(4, 3),
        keras.layers.ReLU(),
        keras.layers.GlobalAveragePooling2D(),
        keras.layers.Dense(3),
    ]
    return keras.Sequential([*front, *head]), floats(*AUDIO)


def spectrogram():
    stft = STFT(
        n_fft=64,
        hop_length=32,
        input_data_format="channels_last",
        output_data_format="channels_last",
        input_shape=AUDIO,
    )
    return _classifier(stft, Magnitude(), MagnitudeToDecibel(), Delta(win_length=3))


def composed():
    return _classifier(keras.Input(AUDIO), get_stft_magnitude_layer(input_shape=AUDIO, n_fft=64, return_decibel=True))
