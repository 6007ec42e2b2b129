"""Faults that hide state from a save, and that show in the code itself."""
