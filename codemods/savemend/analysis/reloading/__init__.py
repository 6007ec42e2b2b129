"""What Keras writes when it saves a whole model, and what it needs to load one."""
