"""Errors that are the user's to fix. Each message names the cause."""


class VibeCheckError(Exception):
    """Base of every error that is shown as a message rather than a traceback."""


class InputError(VibeCheckError, ValueError):
    """An argument, setting or file is not acceptable."""


class NotAllowedError(VibeCheckError):
    """The caller is known, but may not do this."""


class StoreError(VibeCheckError):
    """The store cannot be read or written."""


class StoreUnavailableError(StoreError):
    """The database server cannot be reached just now."""
