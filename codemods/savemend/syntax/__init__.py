"""One file: its linked tree, its scopes and its summary."""
