"""The `savemend` command. It has no public Python API."""
