"""Faults that show only when a whole model is saved or loaded, or only in some formats."""
