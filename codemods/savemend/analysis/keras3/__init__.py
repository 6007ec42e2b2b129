"""Questions that the `keras3` rules ask."""
