import numpy as np
from samples import floats, ids
from tabtransformertf.models.fttransformer import FTTransformer, FTTransformerEncoder
from tabtransformertf.models.tabtransformer import TabTransformer
from tensorflow import keras

WORDS = np.array(["north", "east", "south", "west"])
CATEGORIES = {"origin": WORDS[ids(4, 1)], "destination": WORDS[ids(4, 1, seed=1)]}
NUMBERS = {"weight": floats(1), "price": floats(1, seed=1), "distance": floats(1, seed=2)}
SHARED = {
    "categorical_features": list(CATEGORIES),
    "numerical_features": list(NUMBERS),
    "embedding_dim": 8,
    "depth": 1,
    "heads": 2,
}


def tab_transformer():
    lookups = {name: keras.layers.StringLookup(vocabulary=WORDS.tolist()) for name in CATEGORIES}
    return TabTransformer(
        out_dim=2, out_activation="sigmoid", categorical_lookup=lookups, **SHARED
    ), CATEGORIES | NUMBERS


def ft_transformer():
    encoder = FTTransformerEncoder(
        numerical_data=np.hstack(list(NUMBERS.values())),
        categorical_data=np.hstack(list(CATEGORIES.values())).astype(object),
        numerical_embedding_type="linear",
        **SHARED,
    )
    return FTTransformer(encoder=encoder, out_dim=2, out_activation="sigmoid"), CATEGORIES | NUMBERS
