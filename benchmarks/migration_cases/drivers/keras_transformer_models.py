from keras_transformer import get_model
from samples import ids, padded_ids


def translator():
    model = get_model(
        token_num=13, embed_dim=12, encoder_num=1, decoder_num=1, head_num=3, hidden_dim=20, dropout_rate=0.05
    )
    model.compile(optimizer="adam", loss="sparse_categorical_crossentropy")
    tokens = [padded_ids(13, 7, seed).astype("float32") for seed in (0, 1)]
    return model, tokens, ids(13, 7, 1)
