"""`--baseline`: compares a model with the one that the old code made in another environment."""
