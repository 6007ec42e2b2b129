import numpy as np

HISTORY = 24
HORIZON = 3


def hourly_demand(days=30, seed=0):
    hours = np.arange(days * 24)
    noise = np.random.default_rng(seed).normal(scale=0.05, size=hours.shape)
    return (1 + 0.5 * np.sin(2 * np.pi * hours / 24) + noise).astype("float32")


def windows(series):
    spans = np.lib.stride_tricks.sliding_window_view(series, HISTORY + HORIZON)
    return spans[:, :HISTORY, None], spans[:, HISTORY:]
