from keras_unet_collection import models
from samples import floats

SIZE = (16, 16, 3)


def unet():
    model = models.unet_2d(
        SIZE, [4, 8], n_labels=3, stack_num_down=1, stack_num_up=1, activation="GELU", batch_norm=True
    )
    return model, floats(*SIZE)


def transunet():
    model = models.transunet_2d(
        SIZE,
        [4, 8],
        n_labels=3,
        stack_num_down=1,
        stack_num_up=1,
        embed_dim=12,
        num_mlp=16,
        num_heads=2,
        num_transformer=1,
    )
    return model, floats(*SIZE)


def swin_unet():
    model = models.swin_unet_2d(
        SIZE,
        filter_num_begin=8,
        n_labels=3,
        depth=2,
        stack_num_down=2,
        stack_num_up=1,
        patch_size=(2, 2),
        num_heads=[2, 2],
        window_size=[4, 2],
        num_mlp=16,
    )
    return model, floats(*SIZE)
