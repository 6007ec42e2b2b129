"""The ways in which savemend can't go on."""


class UsageError(Exception):
    """An option, a path or the configuration is wrong. It stops the run."""


class Unreadable(Exception):
    """One file can't be read or parsed. The others go on."""


class NoFix(Exception):
    """A rule can't establish that its rewrite is sound. The message completes "No automatic fix: "."""
