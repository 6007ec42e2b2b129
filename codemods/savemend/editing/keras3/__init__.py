"""Edits that the `keras3` rules make."""
