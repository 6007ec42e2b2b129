"""What the layers above share: the run, the user's lines, and what is remembered of the program's objects."""
