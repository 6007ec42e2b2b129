"""Names and arguments that Keras 3 removed or changed."""
