"""The exceptions. Their messages are the command's, with options spelled as keywords."""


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
