"""Runs a Bowler query script on a copy of the files, and turns what it did into one fix."""
