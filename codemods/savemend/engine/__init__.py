"""Chooses the rules, runs them on a project, and applies their fixes round after round."""
