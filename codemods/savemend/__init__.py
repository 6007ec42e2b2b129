"""The rewriting library. It has no public Python API: use the `savemend` command."""
