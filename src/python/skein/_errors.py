"""What the package raises and warns of."""


class Error(Exception):
    """A problem that the caller must fix. The message has the cause and the remedy."""

    __module__ = "skein"


class FindingWarning(UserWarning):
    """Something is missing from a trace that is read, or wrong in it."""

    __module__ = "skein"
