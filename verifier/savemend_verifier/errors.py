"""What the verifier raises."""


class CannotVerify(Exception):
    """The verifier could not do its job. The message names the cause."""


class NoKeras2(CannotVerify):
    """The baseline was to run on tf-keras, which its Python lacks."""

    def __init__(self, python: str, tensorflow: str) -> None:
        super().__init__(f"{python} has no tf-keras")
        self.python, self.tensorflow = python, tensorflow
