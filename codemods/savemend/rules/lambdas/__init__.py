"""Functions and ops that stand in a functional model for a layer."""
