"""Has the kernel keep a run's writes in its scratch space."""
