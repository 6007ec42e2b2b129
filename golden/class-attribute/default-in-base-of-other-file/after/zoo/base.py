from .compat import Layer


class Block(Layer):
    """Applies `body`, if a subclass has one."""

    def __init__(self, **kwargs):
        super().__init__(**kwargs)
        # Subclasses fill this in.
        self.body = None  # optional

    def call(self, inputs):
        return inputs if self.body is None else self.body(inputs)
