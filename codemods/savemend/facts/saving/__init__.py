"""What a project saves and loads, and which of its code goes into those files."""
