"""Variables and weights that a file loses or misplaces."""
