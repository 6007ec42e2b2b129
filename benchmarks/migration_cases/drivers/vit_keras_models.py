from samples import floats
from vit_keras import vit


def classifier():
    model = vit.build_model(
        image_size=24,
        patch_size=8,
        num_layers=2,
        hidden_size=12,
        num_heads=3,
        name="vit",
        mlp_dim=20,
        classes=4,
        representation_size=6,
    )
    return model, floats(24, 24, 3)
