"""What a SavedModel can't hold."""
