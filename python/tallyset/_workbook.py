"""Workbooks as the CSV that a spreadsheet would save, so that the rules for CSV apply to them."""

import csv
import datetime
import io
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from tallyset import _calendar, _frames
from tallyset._errors import DataError, UsageError

_SUFFIXES = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
# A zip archive, and the container of Excel before 2007.
_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")

# How to read what `sheets_as_csv` gives.
CSV_OPTIONS = {"separator": "comma", "multiline": True}


def is_workbook(path: str) -> bool:
    """Many programs export plain text under the name .xls, so the content decides."""
    if Path(path).suffix.lower() not in _SUFFIXES or not Path(path).is_file():
        return False
    try:
        with open(path, "rb") as file:
            return file.read(4) in _SIGNATURES
    except OSError as error:
        raise DataError(f"cannot read {path}: {error.strerror}") from error


def _text(cell: object) -> object:
    if isinstance(cell, bool):
        return "true" if cell else "false"
    # A workbook holds every number as a real.
    if isinstance(cell, float) and cell.is_integer():
        return int(cell)
    return _calendar.time_text(cell) if isinstance(cell, datetime.timedelta) else cell


def _as_csv(sheet: Any) -> bytes:
    text = io.StringIO()
    rows = sheet.to_python(skip_empty_area=False)
    # csv would write a lone blank cell as two quotes, and not as a blank line.
    csv.writer(text).writerows(map(_text, row) if row != [""] else () for row in rows)
    return text.getvalue().encode()


def _listed(names: Iterable[str]) -> str:
    return ", ".join(map(repr, names))


def _sheet(book: Any, name: str) -> Any:
    return book.get_sheet_by_name(name, load_merged_cells=False)


def _with_data(book: Any) -> list[Any]:
    """The visible sheets that are not empty, or else the first."""
    from python_calamine import SheetTypeEnum, SheetVisibleEnum

    shown = [
        _sheet(book, sheet.name)
        for sheet in book.sheets_metadata
        if sheet.visible == SheetVisibleEnum.Visible and sheet.typ == SheetTypeEnum.WorkSheet
    ]
    return [sheet for sheet in shown if sheet.height] or [_sheet(book, book.sheet_names[0])]


def _named(book: Any, path: str, wanted: Any) -> list[Any]:
    names = book.sheet_names
    sheets = []
    for one in list(wanted) if isinstance(wanted, list | tuple) else [wanted]:
        name = names[one] if isinstance(one, int) and 0 <= one < len(names) else one
        if name not in names:
            raise UsageError(f"{path} has no sheet {one!r}; its sheets are {_listed(names)}")
        sheets.append(_sheet(book, name))
    if not sheets:
        raise UsageError("sheet= must name at least one sheet")
    return sheets


@contextmanager
def _opened(path: str) -> Iterator[Any]:
    try:
        import python_calamine as calamine
    except ImportError as error:
        raise DataError(
            f"{path} is a workbook; to read it, run: pip install 'tallyset[excel]'"
        ) from error
    try:
        with calamine.CalamineWorkbook.from_path(path) as book:
            yield book
    except (OSError, calamine.CalamineError) as error:
        raise DataError(f"cannot read {path} as a workbook: {error}") from error


def sheets_as_csv(path: str, wanted: Any) -> list[tuple[str, bytes]]:
    """The name and the CSV of the sheets in `wanted`, or else of the only one that shows data."""
    with _opened(path) as book:
        sheets = _with_data(book) if wanted is None else _named(book, path, wanted)
        if wanted is None and len(sheets) > 1:
            raise UsageError(
                f"{path} has data on the sheets {_listed(sheet.name for sheet in sheets)}; choose "
                f"one as with sheet={sheets[0].name!r}, or give a list to read several together"
            )
        return [(sheet.name, _as_csv(sheet)) for sheet in sheets]


def as_table(path: str) -> _frames.Table:
    """A lookup: the only sheet that shows data, with a header in its first row."""
    with _opened(path) as book:
        sheet, *others = _with_data(book)
        if others:
            raise UsageError(
                f"the lookup {path} has data on several sheets; give one of them as a data frame, "
                f"such as pandas.read_excel({path!r}, sheet_name={sheet.name!r})"
            )
        columns = [list(map(_text, cells)) for cells in zip(*sheet.to_python(), strict=True)]
        names = [cells.pop(0) for cells in columns]
        return _frames.of_cells(names, columns, max(map(len, columns), default=0))
