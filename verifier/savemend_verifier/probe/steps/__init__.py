"""Compares a training step of the new code with the old code's. These modules import TensorFlow."""
