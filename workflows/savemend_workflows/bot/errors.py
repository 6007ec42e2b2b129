"""How the bot declines."""


class Refused(Exception):
    """Nothing is published. The message completes "Refused to publish: "."""
