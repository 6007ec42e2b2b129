"""Runs, turns what the run saw into evidence for the rules, and runs again."""
