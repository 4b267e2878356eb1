"""The exceptions. Their messages are the command's, with options spelled as keywords."""

import inspect
import warnings


class Error(Exception):
    """The base of every failure that tallyset reports."""


class DataError(Error, ValueError):
    """Input that cannot be read as asked, or a failed read or write."""


class UsageError(Error, ValueError):
    """Options that are missing, out of range or at odds with each other."""


class LimitError(Error, MemoryError):
    """A job or a result past the memory limit or another stated limit."""


class DataWarning(UserWarning):
    """A doubt about data that was read all the same, such as labels that differ only in case."""


def warn(doubt: str) -> None:
    """Gives a DataWarning that points at the user's call, however deep in the package it arose."""
    frame, level = inspect.currentframe(), 1
    while frame is not None:
        if frame.f_globals.get("__name__", "").partition(".")[0] not in ("tallyset", "contextlib"):
            break
        frame, level = frame.f_back, level + 1
    warnings.warn(doubt, DataWarning, stacklevel=level)
