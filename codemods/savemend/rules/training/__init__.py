"""What makes a model train, or report its training, otherwise on Keras 3."""
