"""What users do: check, fix, verify, then write. It has no public Python API."""
