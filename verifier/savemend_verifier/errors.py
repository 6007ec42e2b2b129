"""What the verifier raises."""


class CannotVerify(Exception):
    """The verifier could not do its job. The message names the cause."""
