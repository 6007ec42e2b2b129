"""Runs inside the user's Python. It needs only the standard library, NumPy and TensorFlow, and Python 3.8."""
