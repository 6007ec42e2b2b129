"""What a name means, which classes are layers, what a value is and where it goes."""
