from deepctr.feature_column import DenseFeat, SparseFeat, VarLenSparseFeat, get_feature_names
from deepctr.models import DIN, DeepFM, xDeepFM
from samples import floats, ids, padded_ids

COLUMNS = [SparseFeat("user", 9, embedding_dim=4), SparseFeat("item", 11, embedding_dim=4), DenseFeat("price", 1)]
HISTORY = VarLenSparseFeat(SparseFeat("hist_item", 11, embedding_dim=4, embedding_name="item"), maxlen=6)
DATA = {"user": ids(9, 1), "item": ids(11, 1, seed=1), "price": floats(1), "hist_item": padded_ids(11, 6)}


def _inputs(columns):
    return [DATA[name] for name in get_feature_names(columns)]


def deepfm():
    columns = [*COLUMNS, HISTORY]
    return DeepFM(columns, columns, dnn_hidden_units=(8, 6), task="binary"), _inputs(columns)


def xdeepfm():
    return xDeepFM(COLUMNS, COLUMNS, dnn_hidden_units=(8,), cin_layer_size=(6, 4), task="regression"), _inputs(COLUMNS)


def din():
    columns = [*COLUMNS, HISTORY]
    return DIN(columns, ["item"], dnn_hidden_units=(8, 6), att_hidden_size=(7, 3)), _inputs(columns)
