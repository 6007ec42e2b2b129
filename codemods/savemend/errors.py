"""The ways in which savemend can't go on."""


class UsageError(Exception):
    """An option, a path or the configuration is wrong. It stops the run."""


class Unreadable(Exception):
    """One file can't be read or parsed. The others go on. `text` is the code in it, if that can be told."""

    def __init__(self, reason: str, text: str | None = None) -> None:
        super().__init__(reason)
        self.text = text


class NoFix(Exception):
    """A rule can't establish that its rewrite is sound.

    `name` is that of this one place in the code, for its test. `reason` completes "No automatic fix: ".
    """

    def __init__(self, name: str, reason: str) -> None:
        super().__init__(reason)
        self.name = name
