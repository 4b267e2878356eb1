"""The times that the native reader cannot write without Python: zones, periods and NumPy's."""

import datetime
import functools
from typing import Any

from tallyset import _core
from tallyset._errors import DataError

_EPOCH = datetime.datetime(1970, 1, 1, tzinfo=datetime.UTC)


@functools.cache
def _zone(name: str) -> datetime.tzinfo | None:
    import zoneinfo

    try:
        if name.startswith(("+", "-")):
            return datetime.datetime.strptime(name, "%z").tzinfo
        return datetime.UTC if name.upper() in ("UTC", "Z") else zoneinfo.ZoneInfo(name)
    except (ValueError, OSError, zoneinfo.ZoneInfoNotFoundError) as error:
        raise DataError(
            f"the time zone {name!r} is unknown; correct it, or install the package tzdata"
        ) from error


def utc_offset(zone: str, second: int) -> int:
    """The seconds by which a zone is ahead of UTC, so many seconds after 1970 began."""
    offset = (_EPOCH + datetime.timedelta(seconds=second)).astimezone(_zone(zone)).utcoffset()
    return int(offset.total_seconds()) if offset else 0


def period_text(metadata: str, ordinal: int) -> str:
    import json

    try:
        import pandas
    except ImportError as error:
        raise DataError("a column holds pandas periods; install pandas to read it") from error
    return str(pandas.Period(ordinal=ordinal, freq=json.loads(metadata)["freq"]))


def time_text(value: Any) -> str:
    """A timedelta, or NumPy's datetime64 or timedelta64, as from Arrow. NaT is blank."""
    if isinstance(value, datetime.timedelta):
        return _core.time_text("tDu", value // datetime.timedelta(microseconds=1))
    import numpy as np

    if np.isnat(value):
        return ""
    unit, _ = np.datetime_data(value.dtype)
    is_date = value.dtype.kind == "M"
    if unit in ("Y", "M") or (is_date and unit in ("W", "D")):
        return str(value)
    unit = unit if unit in ("ms", "us", "ns") else "ns" if unit in ("ps", "fs", "as") else "s"
    ticks = int(value.astype(f"{value.dtype.kind}8[{unit}]").astype(np.int64))
    return _core.time_text(f"ts{unit[0]}:" if is_date else f"tD{unit[0]}", ticks)
