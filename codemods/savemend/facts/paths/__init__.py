"""The paths that a program computes."""
