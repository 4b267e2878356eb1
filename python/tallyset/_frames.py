"""Other libraries' tables, as columns that the native reader asks for one at a time.

No library is imported here unless an object of it is already at hand.
"""

import functools
import sys
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from tallyset import _calendar
from tallyset._core import ArrowColumn
from tallyset._errors import DataError


class Categorical(NamedTuple):
    """Cells as positions in `categories`, counted from 1. A missing cell is 0."""

    codes: Any
    categories: Any


@dataclass
class Table:
    """`column(position)` gives an ArrowColumn, a memoryview of numbers, a Categorical or a list."""

    names: Sequence[Any]
    rows: int
    column: Callable[[int], Any]
    is_list: Callable[[int], bool]
    source_rows: list[int] | None = None
    """Where each row is in the source, if some of its rows are left out."""
    index_names: Collection[str] = ()
    """The columns in which pandas stored a frame's index."""

    def __post_init__(self) -> None:
        # The reader tries a column as one-hot before it codes it.
        self.column = functools.lru_cache(maxsize=1)(self.column)

    def without(self, names: Collection[str]) -> "Table":
        kept = [position for position, name in enumerate(self.names) if name not in names]
        return Table(
            [self.names[position] for position in kept],
            self.rows,
            lambda at: self.column(kept[at]),
            lambda at: self.is_list(kept[at]),
        )


def is_instance(value: object, module: str, name: str) -> bool:
    """isinstance for a class of a library that may not be loaded."""
    return isinstance(value, getattr(sys.modules.get(module), name, ()))


def is_native_number(dtype: Any) -> bool:
    """Whether the native code reads arrays of this type as they are."""
    return is_instance(dtype, "numpy", "dtype") and dtype.isnative and dtype.char in "?bBhHiIlLqQfd"


def holds_lists(cells: Any) -> bool:
    for cell in cells:
        if isinstance(cell, list | tuple | set | frozenset) or is_instance(
            cell, "numpy", "ndarray"
        ):
            return True
        if not (
            cell is None
            or isinstance(cell, float)
            or is_instance(cell, "pandas.api.typing", "NAType")
        ):
            return False
    return False


def _array_cells(array: Any) -> Any:
    if is_native_number(array.dtype):
        return memoryview(array)
    if array.dtype.kind in "Mm":
        import numpy as np

        times, codes = np.unique(array, return_inverse=True)
        return Categorical(codes + 1, [_calendar.time_text(time) for time in times])
    # tolist would widen a narrow real, and so change its shortest decimal.
    return list(array) if array.dtype.kind == "f" else array.tolist()


def _pandas_cells(series: Any) -> Any:
    import pandas as pd

    if isinstance(series.array, pd.arrays.ArrowExtensionArray):
        return arrow_column(series.array.__arrow_array__())
    if is_native_number(series.dtype) or pd.api.types.is_object_dtype(series.dtype):
        return _array_cells(series.to_numpy())
    if isinstance(series.dtype, pd.SparseDtype) and not series.hasnans:
        return _array_cells(series.array.to_dense())
    if isinstance(series.dtype, pd.CategoricalDtype):
        categories = _pandas_cells(pd.Series(series.cat.categories))
        return Categorical(series.cat.codes.to_numpy().astype(int) + 1, categories)
    # Converting the whole column would turn its integers into reals, to make room for NaN.
    codes, values = pd.factorize(series.astype(object) if hasattr(series, "sparse") else series)
    return Categorical(codes + 1, list(values.array))


def _cells(column: Any) -> Any:
    if is_instance(column, "pandas", "Series"):
        return _pandas_cells(column)
    if is_instance(column, "numpy", "ndarray"):
        return _array_cells(column) if column.ndim == 1 else column.tolist()
    return arrow_column(column) if is_arrow(column) else list(column)


def _is_list(cells: Any) -> bool:
    if isinstance(cells, ArrowColumn):
        return cells.is_list()
    return isinstance(cells, list) and holds_lists(cells)


def of_cells(names: Sequence[Any], columns: Sequence[Any], rows: int) -> Table:
    """Columns that are in a form for the reader already."""
    return Table(names, rows, columns.__getitem__, lambda position: _is_list(columns[position]))


def of_mapping(columns: Mapping[Any, Any]) -> Table:
    """Sequences of any library, by name."""
    if any(isinstance(cells, str) or not hasattr(cells, "__len__") for cells in columns.values()):
        raise DataError("each value of a dict of columns must be a sequence of cells")
    rows = max(map(len, columns.values()), default=0)
    return of_cells(list(columns), [_cells(column) for column in columns.values()], rows)


def of_matrix(matrix: Any, names: Sequence[Any]) -> Table:
    return Table(names, len(matrix), lambda at: _array_cells(matrix[:, at]), lambda _: False)


def of_pandas(frame: Any) -> Table:
    dtypes = frame.dtypes.tolist()

    def is_list(position: int) -> bool:
        if hasattr(dtypes[position], "pyarrow_dtype"):
            return _is_list(_pandas_cells(frame.iloc[:, position]))
        return dtypes[position] == "object" and holds_lists(frame.iloc[:, position].to_numpy())

    return Table(
        frame.columns.tolist(), len(frame), lambda at: _pandas_cells(frame.iloc[:, at]), is_list
    )


def is_arrow(source: object) -> bool:
    return hasattr(source, "__arrow_c_stream__") or is_instance(source, "pyarrow", "Array")


def arrow_column(source: Any) -> ArrowColumn:
    if is_instance(source, "pyarrow", "Array"):
        source = sys.modules["pyarrow"].chunked_array([source])
    return ArrowColumn.read(source.__arrow_c_stream__())


def stored_index_names(schema: Any) -> list[str]:
    """Of a pyarrow schema that came from pandas."""
    stored = (getattr(schema, "pandas_metadata", None) or {}).get("index_columns", ())
    return [name for name in stored if isinstance(name, str)]


def of_arrow(source: Any, may_be_text: bool = False) -> Table:
    """A table, or a single column of lists, or of text that is to be split into lists."""
    whole = arrow_column(source)
    if not whole.is_table():
        if not whole.is_list() and not may_be_text:
            raise DataError(
                'a single column must hold a list of items in each row; for text, add split=","'
            )
        return of_cells([whole.name() or "items"], [whole], len(whole))
    columns, nulls = whole.fields(), set(whole.null_rows())
    table = of_cells(
        [cells.name() or "items" for cells in columns], columns, len(whole) - len(nulls)
    )
    if type(source).__module__.startswith("pyarrow"):
        table.index_names = stored_index_names(getattr(source, "schema", None))
    if nulls:
        table.source_rows = [row for row in range(len(whole)) if row not in nulls]
    return table
