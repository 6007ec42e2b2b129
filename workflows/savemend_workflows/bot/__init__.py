"""The CI bot. `prepare` runs the repository's code with no token, and `publish` has the token and runs none of it."""
