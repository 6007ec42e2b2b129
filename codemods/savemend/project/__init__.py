"""Many files: the index, imports, the class graph and the target."""
