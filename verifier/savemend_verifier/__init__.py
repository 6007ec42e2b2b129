"""Runs a command on a given tree and judges its saves. It has no public Python API."""
