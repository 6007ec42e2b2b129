"""What `call` and a metric are given, and what they give back."""
