from tensorflow import keras

from .blocks import GatedResidual, HourEmbedding
from .data import HISTORY, HORIZON


def make_model(units=16):
    demand = keras.Input((HISTORY, 1), name="demand")
    features = keras.layers.Conv1D(units, 3, padding="causal")(demand)
    features = GatedResidual(units)(HourEmbedding()(features))
    forecast = keras.layers.Dense(HORIZON)(keras.layers.Flatten()(features))
    return keras.Model(demand, forecast)
