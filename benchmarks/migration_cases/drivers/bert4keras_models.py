import os

from samples import ids, padded_ids

os.environ["TF_KERAS"] = "1"  # its README's switch for tf.keras

from bert4keras.models import build_transformer_model

SIZES = {
    "vocab_size": 20,
    "hidden_size": 8,
    "num_hidden_layers": 2,
    "num_attention_heads": 2,
    "intermediate_size": 12,
    "hidden_act": "gelu",
    "max_position": 16,
}
INPUTS = [padded_ids(20, 7).astype("float32"), (ids(3, 7) - 1).astype("float32")]


def bert():
    return build_transformer_model(model="bert", with_pool=True, **SIZES), INPUTS


def roformer_masked_language_model():
    return build_transformer_model(model="roformer", with_mlm=True, **SIZES), INPUTS
