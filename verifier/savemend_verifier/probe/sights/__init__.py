"""What a run shows about the program's own code, sent as plain data: kinds, classes and shapes, never contents."""
