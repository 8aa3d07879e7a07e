"""Errors whose message is meant for the user, and is shown without a traceback."""


class CastlistError(Exception):
    """Something failed for a reason that the message names. The command exits with 1."""


class UsageError(CastlistError):
    """The call itself is wrong. The command exits with 2."""


class StaleError(CastlistError):
    """What the caller showed has changed since, so nothing was done."""


class UnreadableError(CastlistError):
    """One file cannot be read. The message is the cause alone: the caller names the file."""
