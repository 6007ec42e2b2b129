from reclearn.data.feature_column import sparseFeature
from reclearn.models.matching import SASRec
from reclearn.models.ranking import DCN, DeepFM
from samples import ids, padded_ids

COLUMNS = [sparseFeature("item", 11, embed_dim=4), sparseFeature("user", 9, embed_dim=4)]
FEATURES = {"item": ids(11), "user": ids(9, seed=1)}


def deepfm():
    return DeepFM(COLUMNS, hidden_units=[7, 6]), FEATURES


def dcn():
    return DCN(COLUMNS, hidden_units=[7, 6]), FEATURES


def sasrec():
    model = SASRec(item_num=11, embed_dim=8, seq_len=6, num_heads=2, ffn_hidden_unit=12)
    clicks = padded_ids(11, 6)[:, ::-1]  # it pads at the front
    return model, {"click_seq": clicks, "pos_item": ids(11, seed=1), "neg_item": ids(11, 2, seed=2)}
