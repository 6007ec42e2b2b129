import settings
from net import build, x, y


def train():
    model = build()
    model.fit(x, y, verbose=0)
    model.save_weights(str(settings.BEST))
    return model
