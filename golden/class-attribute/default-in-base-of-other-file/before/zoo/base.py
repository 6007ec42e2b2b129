from .compat import Layer


class Block(Layer):
    """Applies `body`, if a subclass has one."""

    # Subclasses fill this in.
    body = None  # optional

    def call(self, inputs):
        return inputs if self.body is None else self.body(inputs)
