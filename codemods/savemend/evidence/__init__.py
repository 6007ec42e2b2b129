"""What a run saw, as plain values. It shows that something happens, and never that it can't."""
