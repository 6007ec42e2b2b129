from nbeats_keras.model import NBeatsNet
from samples import floats


def _forecaster(**options):
    net = NBeatsNet(backcast_length=10, forecast_length=4, nb_blocks_per_stack=2, hidden_layer_units=12, **options)
    net.compile(loss="mae", optimizer="adam")
    return net.models["forecast"], floats(10, 1), floats(4, 1)


def generic():
    stacks = (NBeatsNet.GENERIC_BLOCK, NBeatsNet.GENERIC_BLOCK)
    return _forecaster(stack_types=stacks, thetas_dim=(4, 4), share_weights_in_stack=True)


def interpretable():
    return _forecaster(stack_types=(NBeatsNet.TREND_BLOCK, NBeatsNet.SEASONALITY_BLOCK), thetas_dim=(3, 4))
