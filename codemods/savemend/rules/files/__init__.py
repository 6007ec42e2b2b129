"""The formats and the paths of model files."""
