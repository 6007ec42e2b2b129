"""Compares a model with the one that the old code made, in this environment or in another."""
