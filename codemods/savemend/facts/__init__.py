"""What several families of rules ask."""
