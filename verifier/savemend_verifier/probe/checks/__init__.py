"""The checks of one save. Unlike the rest of the probe, these modules import TensorFlow."""
