"""Keras and TensorFlow as data. The tests hold these tables against the installed releases."""
