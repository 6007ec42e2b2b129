"""Carries a trained file over to Keras 3. `files`, `wire` and `configs` need no TensorFlow."""
