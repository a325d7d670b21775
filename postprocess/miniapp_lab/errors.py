"""The exit codes, which mean what miniapp's do."""

FAILED, BAD_INPUT, INVALID = 1, 2, 3


class Refusal(Exception):
    """Bad input or usage. The text gives the place, the cause and the remedy."""
