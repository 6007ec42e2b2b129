"""Edits that let Keras load what it has saved."""
