import numpy as np
from samples import floats
from spektral.layers import ECCConv, GATConv, GlobalAttentionPool, GlobalSumPool
from spektral.models import GCN
from tensorflow import keras

NODES = 6
FEATURES = floats(NODES, 4)
ADJACENCY = np.maximum(floats(NODES, NODES, seed=1) > 0.5, np.eye(NODES)).astype("float32")


def gcn():
    return GCN(n_labels=3, channels=8), [FEATURES, ADJACENCY]


def attention():
    nodes, adjacency = keras.Input((NODES, 4)), keras.Input((NODES, NODES))
    hidden = GATConv(4, attn_heads=2, activation="elu")([nodes, adjacency])
    outputs = keras.layers.Dense(2)(GlobalAttentionPool(7)(hidden))
    return keras.Model([nodes, adjacency], outputs), [FEATURES, ADJACENCY]


def edge_conditioned():
    inputs = [keras.Input((NODES, 4)), keras.Input((NODES, NODES)), keras.Input((NODES, NODES, 2))]
    outputs = keras.layers.Dense(2)(GlobalSumPool()(ECCConv(7, activation="relu")(inputs)))
    return keras.Model(inputs, outputs), [FEATURES, ADJACENCY, floats(NODES, NODES, 2, seed=2)]
