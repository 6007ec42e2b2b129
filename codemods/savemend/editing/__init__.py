"""Turns what a rule wants into edits that look as if the file's author wrote them."""
