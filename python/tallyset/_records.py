"""A tabular result, which stays in C++ memory until it is asked for."""

import collections
import functools
import html
import keyword
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, Literal

from tallyset import _core

if TYPE_CHECKING:
    import pandas
    import polars
    import pyarrow

_ROWS_PER_STEP = 4096
_SHOWN_ROWS = 10
_NUMBER_KINDS = ("integer", "real", "nullable")
_PANDAS_TYPES: dict[str, Any] = {"text": str, "words": str, "nullable": "Int64"}


@functools.cache
def _row_type(columns: tuple[str, ...]) -> Any:
    names = [f"{name}_" if keyword.iskeyword(name) else name for name in columns]
    return collections.namedtuple("Row", names)


def _shown(value: object) -> str:
    if value is None:
        return ""
    if isinstance(value, float):
        return f"{value:.4g}"
    if isinstance(value, tuple):
        return ", ".join(map(_shown, value))
    if isinstance(value, str) and value.isprintable():
        return value
    return repr(value)


def _shown_cell(value: object) -> str:
    # A label with a comma would read as two.
    if isinstance(value, tuple):
        value = tuple(repr(item) if "," in str(item) else item for item in value)
    return _shown(value)


class _PlainLabels:
    """Exports labels themselves in place of a dictionary, which Polars would make categorical."""

    def __init__(self, native: _core.Records) -> None:
        self._native = native

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        return self._native.arrow_stream(True)


class Records:
    """Rows with the command's columns.

    Iterating gives named tuples, in which items are tuples of labels and `if` is `if_`.
    `records[3]` is a row, `records[:3]` a list of rows, and `records["count"]` a column as a list.
    """

    _found = ""
    hints: Sequence[str] = ()
    """What the command would say below its summary."""

    def __init__(self, native: _core.Records, facts: dict[str, Any] | None = None) -> None:
        self._native = native
        vars(self).update(facts or {})

    @property
    def columns(self) -> list[str]:
        return list(self._native.kinds())

    @property
    def summary(self) -> str:
        """One line on what was found, and at which threshold."""
        return _shown(self._found) or f"{len(self):,} rows"

    def __len__(self) -> int:
        return len(self._native)

    def __iter__(self) -> Iterator[Any]:
        for start in range(0, len(self), _ROWS_PER_STEP):
            yield from self._rows(start, start + _ROWS_PER_STEP)

    def __getitem__(self, key: int | slice | str) -> Any:
        if isinstance(key, str):
            if key not in self.columns:
                raise KeyError(key)
            return self._native.values(key, 0, len(self), False)
        rows = range(len(self))[key]
        if isinstance(rows, int):
            return next(iter(self._rows(rows, rows + 1)))
        if rows.step == 1:
            return list(self._rows(rows.start, rows.stop))
        return [self[row] for row in rows]

    def _cells(self, names: Iterable[str], start: int, stop: int) -> Iterator[tuple[Any, ...]]:
        return zip(*(self._native.values(name, start, stop, False) for name in names), strict=True)

    def _rows(self, start: int, stop: int) -> Iterable[Any]:
        return map(_row_type(tuple(self.columns))._make, self._cells(self.columns, start, stop))

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        """Arrow's stream protocol, without a copy."""
        return self._native.arrow_stream(False)

    def to_arrow(self) -> "pyarrow.Table":
        """A table that shares the result's memory. Items are lists of dictionary-coded labels.

        An Arrow column has one type, so labels are all text when only some are integers.
        """
        import pyarrow

        return pyarrow.RecordBatchReader.from_stream(self).read_all()

    def to_polars(self) -> "polars.DataFrame":
        """A frame whose items are lists of strings or integers. It does not need pyarrow."""
        import polars

        return polars.DataFrame(_PlainLabels(self._native))

    def to_pandas(
        self, *, items: type[tuple[Any, ...] | frozenset[Any]] | Literal["arrow"] | None = tuple
    ) -> "pandas.DataFrame":
        """A frame whose items are tuples, which pandas can group, merge, sort and write.

        Args:
            items: `frozenset` gives sets instead. "arrow" gives the lists of `to_arrow`, which
                share the result's memory and so suit millions of rows.
        """
        import pandas

        if items not in (None, tuple, frozenset, "arrow"):
            raise TypeError('items must be tuple, frozenset or "arrow"')
        table = self.to_arrow() if items == "arrow" else None
        columns: dict[str, Any] = {}
        for name, kind in self._native.kinds().items():
            if kind in ("integer", "real"):
                # pandas users expect to be able to assign to numbers.
                columns[name] = self._native.array(name).copy()
            elif kind in ("items", "counts") and table is not None:
                columns[name] = pandas.arrays.ArrowExtensionArray(table[name])
            else:
                cells = self._native.objects(name, items is frozenset)
                dtype = _PANDAS_TYPES.get(kind, object)
                columns[name] = pandas.Series(cells, dtype=dtype, copy=False)
        return pandas.DataFrame(columns, copy=False)

    def _head(self) -> tuple[list[list[str]], list[bool], str]:
        """The heading and first rows as text, which columns are numbers, and the notes below."""
        kinds = self._native.kinds()
        columns = {
            name: [_shown_cell(cell) for (cell,) in self._cells([name], 0, _SHOWN_ROWS)]
            for name in kinds
        }
        columns = {name: cells for name, cells in columns.items() if any(cells) or not cells}
        rows = [list(columns), *map(list, zip(*columns.values(), strict=True))]
        notes = [f"... and {len(self) - _SHOWN_ROWS:,} more"] if len(self) > _SHOWN_ROWS else []
        notes += map(_shown, self.hints)
        return rows, [kinds[name] in _NUMBER_KINDS for name in columns], "\n".join(notes)

    def __repr__(self) -> str:
        rows, numeric, rest = self._head()
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        lines = [
            "  ".join(
                cell.rjust(width) if number else cell.ljust(width)
                for cell, width, number in zip(row, widths, numeric, strict=True)
            ).rstrip()
            for row in rows
        ]
        return "\n".join(filter(None, [self.summary, *(lines if len(self) else []), rest]))

    def _repr_html_(self) -> str:
        rows, numeric, rest = self._head()

        def line(tag: str, row: list[str]) -> str:
            cells = (
                f'<{tag} style="text-align:{"right" if number else "left"}">'
                f"{html.escape(cell)}</{tag}>"
                for cell, number in zip(row, numeric, strict=True)
            )
            return f"<tr>{''.join(cells)}</tr>"

        # The classes keep notebooks from typesetting a label with dollar signs as mathematics.
        return (
            f'<div class="tex2jax_ignore mathjax_ignore"><p>{html.escape(self.summary)}</p>'
            f'<table class="dataframe"><thead>{line("th", rows[0])}</thead>'
            f"<tbody>{''.join(line('td', row) for row in rows[1:])}</tbody></table>"
            f'<p style="white-space:pre-line">{html.escape(rest)}</p></div>'
        )
