"""One file a format. Each takes an `Outcome`."""
