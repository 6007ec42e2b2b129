"""Sends the program's paths to the mirror, so that it reads back what it wrote and no real file changes."""
