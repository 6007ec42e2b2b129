"""Where control enters the probe: at Python's start, at a save, a load, a `fit` or a crash, and by `python -m`."""
