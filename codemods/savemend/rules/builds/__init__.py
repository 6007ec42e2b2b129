"""How a layer is built and traced."""
