"""What Keras 3 removed or changed."""
