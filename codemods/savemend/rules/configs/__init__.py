"""Objects that don't come back from their configs."""
