"""The exit codes, which mean what miniapp's do."""

FAILED, BAD_INPUT, INVALID = 1, 2, 3
SLOW = 4  # of compare and accept only
INTERRUPTED = 130  # as a shell reports Ctrl-C


class Refusal(Exception):
    """Bad input or usage. The text gives the place, the cause and the remedy."""


class TooLarge(Refusal):
    """A file is past its stated limit."""
