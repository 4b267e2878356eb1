"""Takes whatever holds baskets to the native reader that suits it."""

import os
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from pathlib import Path
from typing import Any, Literal, NamedTuple, TypeAlias

from tallyset import _core, _frames, _parquet, _workbook
from tallyset._errors import DataError, UsageError
from tallyset._frames import is_instance, is_native_number
from tallyset._keywords import FILE_OPTIONS

# The options whose values hold the names of columns.
_NAME_COLUMNS = {"id", "item", "ignore", "where", "weight", "value", "tag", "name", "check_where"}

Reuse: TypeAlias = Literal["same data", "other data", "new baskets"]
"""What is read like an earlier source, which decides which of its settings apply."""


class Opened(NamedTuple):
    native: _core.Source
    row_names: Any = None
    """A pandas index or a list: what the input called its rows."""
    paths: Sequence[str] = ()


def _path_text(path: Any) -> str:
    text = os.path.expanduser(os.fsdecode(path))
    if "\0" in text:
        raise UsageError("a path cannot hold a null character")
    return text


def _is_paths(source: object) -> bool:
    # A list of plain text is more likely to be baskets that were never split.
    return (
        isinstance(source, list | tuple)
        and bool(source)
        and all(isinstance(path, os.PathLike) for path in source)
    )


def _equal_lengths(rows: Iterable[Any]) -> int:
    """The length that all have, or 0."""
    lengths = {len(row) if hasattr(row, "__len__") else 0 for row in rows}
    return lengths.pop() if len(lengths) == 1 else 0


def _is_zero(value: Any) -> bool:
    return not is_instance(value, "pandas.api.typing", "NAType") and bool(value == 0)


def sparse_one_hot(frame: Any) -> Any:
    """A pandas frame of sparse 0/1 columns as a SciPy matrix, and None for any other frame."""
    for dtype in frame.dtypes:
        if not is_native_number(getattr(dtype, "subtype", None)) or not _is_zero(dtype.fill_value):
            return None
    if frame.size == 0:
        return None
    import numpy as np
    import scipy.sparse

    # The public way makes a Series of each column, which takes longer than mining a wide frame.
    quick = getattr(frame, "_iter_column_arrays", None)
    columns = list(quick() if quick else (series.array for _, series in frame.items()))
    values = np.concatenate([column.sp_values for column in columns])
    if not ((values == 1) | (values == 0)).all():
        return None
    rows = [column.sp_index.to_int_index().indices for column in columns]
    starts = np.cumsum([0, *map(len, rows)])
    return scipy.sparse.csc_matrix((values == 1, np.concatenate(rows), starts), shape=frame.shape)


def _with_index(frame: Any, is_wanted: Callable[[Any], bool]) -> Any:
    """A pandas frame with named levels of its index as columns."""
    named = [name for name in frame.index.names if name is not None and is_wanted(name)]
    named = [name for name in named if name not in frame.columns]
    return frame.reset_index(named) if named else frame


def _as_table(source: Any, may_be_text: bool = False) -> _frames.Table | None:
    """The columns of any library's table, or None if `source` is no such thing."""
    if is_instance(source, "pandas", "DataFrame"):
        return _frames.of_pandas(_with_index(source, lambda _: True))
    if is_instance(source, "pyarrow.dataset", "Dataset"):
        return _parquet.of_dataset(source)
    if is_instance(source, "pyarrow.dataset", "Scanner"):
        source = source.to_reader()
    if is_instance(source, "polars", "LazyFrame"):
        source = source.collect()
    if _frames.is_arrow(source):
        return _frames.of_arrow(source, may_be_text)
    if is_instance(source, "numpy", "ndarray") and source.dtype.names:
        return _frames.of_mapping({name: source[name] for name in source.dtype.names})
    return None


def _are_distinct(names: Sequence[Any]) -> bool:
    return len({str(name).strip() for name in names} - {""}) == len(names)


def _has_blank_row(matrix: Any) -> bool:
    """The reader of tables judges whether such a row is a basket."""
    import numpy as np

    if matrix.dtype.kind != "f" or not matrix.size:
        return False
    return bool(np.isnan(matrix[np.isnan(matrix[:, 0])]).all(axis=1).any())


@dataclass
class Reader:
    """`options` are the read options that were given. `like` fills in the others."""

    options: dict[str, Any]
    like: _core.Source | None
    job: _core.Job
    reuse: Reuse = "same data"

    def open(self, source: Any) -> Opened:
        return replace(self, options=self.options | self._lookup())._open(source)

    def _lookup(self) -> dict[str, Any]:
        """The options for a lookup that the native reader cannot open itself."""
        lookup = self.options.get("lookup")
        if lookup is None:
            return {}
        if isinstance(lookup, str | os.PathLike):
            path = _path_text(lookup)
            if _workbook.is_workbook(path):
                return {"lookup": None, "lookup_table": _workbook.as_table(path)}
            if not _parquet.is_parquet(path):
                return {}
            table: _frames.Table | None = _parquet.of_paths([path], ())
        else:
            table = _frames.of_mapping(lookup) if isinstance(lookup, Mapping) else _as_table(lookup)
        if table is None:
            raise UsageError(f"lookup= takes a path or a table, not a {type(lookup).__name__}")
        return {"lookup": None, "lookup_table": table}

    def _open(self, source: Any) -> Opened:
        if isinstance(source, str | os.PathLike):
            return self._paths([source])
        if _is_paths(source):
            return self._paths(source)
        self._refuse(["sheet"], "workbooks")
        if hasattr(source, "readline") or isinstance(source, bytes):
            return Opened(self._content(source))
        self._refuse(FILE_OPTIONS, "files of text")
        if is_instance(source, "scipy.sparse", "sparray") or is_instance(
            source, "scipy.sparse", "spmatrix"
        ):
            return Opened(self._sparse(source, self._column_names(source)))
        if is_instance(source, "numpy", "ndarray") and source.ndim == 2:
            return Opened(self._matrix(source))
        self._refuse(["labels"], "matrices")
        return self._in_memory(source)

    def _in_memory(self, source: Any) -> Opened:
        if is_instance(source, "pandas", "DataFrame"):
            return Opened(self._pandas(source), source.index)
        if is_instance(source, "pandas", "Series"):
            if hasattr(source.dtype, "pyarrow_dtype"):
                table = _frames.of_arrow(source, "split" in self.options)
                index = source.index[table.source_rows or slice(None)]
                read = self._list_column if table.is_list(0) else self._table
                return Opened(read(table), index)
            return Opened(self._baskets(source.tolist()), source.index)
        if (found := _as_table(source, "split" in self.options)) is not None:
            return Opened(self._table(found), found.source_rows)
        if isinstance(source, Mapping):
            return self._mapping(source)
        if not isinstance(source, Iterable):
            raise UsageError(
                f"cannot read baskets from a {type(source).__name__}; give a path, a list of "
                "baskets, a data frame or a matrix"
            )
        return Opened(self._baskets(source))

    def _how(self, **defaults: Any) -> tuple[dict[str, Any], _core.Source | None, _core.Job]:
        """The last arguments of the native readers."""
        return defaults | self.options | {"reuse": self.reuse}, self.like, self.job

    def _refuse(self, names: Iterable[str], owner: str) -> None:
        for name in names:
            if name in self.options:
                raise UsageError(f"{name}= is for {owner} only")

    def _asks_only_for(self, layout: str) -> bool:
        others = self.options.keys() - {"layout", "labels"}
        return not others and self.options.get("layout", layout) == layout

    def _paths(self, given: Iterable[Any]) -> Opened:
        self._refuse(["labels"], "matrices")
        paths = list(map(_path_text, given))
        if all(map(_workbook.is_workbook, paths)):
            return Opened(self._workbooks(paths), paths=paths)
        self._refuse(["sheet"], "workbooks")
        if all(map(_parquet.is_parquet, paths)):
            self._refuse(FILE_OPTIONS, "files of text")
            return Opened(self._table(_parquet.of_paths(paths, self._named_columns())), paths=paths)
        names = [os.fsencode(path) for path in paths]
        return Opened(_core.read_paths(names, *self._how()), paths=paths)

    def _workbooks(self, paths: Sequence[str]) -> _core.Source:
        self._refuse(["separator", "encoding"], "files of text")
        how = self._how(**_workbook.CSV_OPTIONS)
        sheets = [
            (f"{path} (sheet {name})", content)
            for path in paths
            for name, content in _workbook.sheets_as_csv(path, self.options.get("sheet"))
        ]
        if len(sheets) == 1:
            name, content = sheets[0]
            return _core.read_content(content, os.fsencode(name), *how)
        import tempfile

        with tempfile.TemporaryDirectory() as folder:
            files = [
                Path(folder, f"{number} {re.sub(r'[^-_. ()a-zA-Z0-9]', '_', Path(name).name)}")
                for number, (name, _) in enumerate(sheets, 1)
            ]
            for file, (_, content) in zip(files, sheets, strict=True):
                file.write_bytes(content)
            return _core.read_paths(list(map(os.fsencode, files)), *how)

    def _named_columns(self) -> set[str]:
        """Those that say which basket and item a row is about, in folded case."""
        names = [self.options.get("id", ()), self.options.get("item", ())]
        lists = (name if isinstance(name, list | tuple) else [name] for name in names)
        return {str(name).casefold() for part in lists for name in part}

    def _content(self, source: Any) -> _core.Source:
        self._refuse(["labels"], "matrices")
        content = source if isinstance(source, bytes) else source.read()
        if isinstance(content, str):
            self._refuse(["encoding"], "paths and binary files")
            content = content.encode()
        return _core.read_content(content, b"the data", *self._how())

    def _mentions(self, name: object) -> bool:
        """Whether an option names this level of a pandas index, which otherwise gives no items."""
        stored = [] if self.like is None else _core.read_settings(self.like)
        word = re.compile(rf"(?<!\w){re.escape(str(name))}(?!\w)", re.IGNORECASE)
        return any(
            word.search(str(value))
            for option, value in [*self.options.items(), *stored]
            if option in _NAME_COLUMNS
        )

    def _table(self, table: _frames.Table) -> _core.Source:
        if unused := [name for name in table.index_names if not self._mentions(name)]:
            table = table.without(unused)
        return _core.read_columns(table, *self._how())

    def _list_column(self, table: _frames.Table) -> _core.Source:
        """Plain baskets, to which the columns of `like` do not apply."""
        return _core.read_columns(table, *self._how(layout="baskets"))

    def _column_options(self) -> list[str]:
        """Those that name a column of the source itself, which a lookup cannot supply."""
        either = [] if "lookup" in self.options else ["where", "tag", "name", "value"]
        return ["id", "item", "ignore", "weight", *either]

    def _baskets(self, baskets: Iterable[Any]) -> _core.Source:
        self._refuse([*self._column_options(), "bins"], "data with named columns")
        if self.options.get("layout", "baskets") != "baskets":
            raise UsageError("lists are baskets; for another layout make a data frame or an array")
        if not self._asks_only_for("baskets"):
            rows = list(baskets)
            are_lists = "split" not in self.options or _frames.holds_lists(rows)
            table = _frames.Table(["items"], len(rows), lambda _: rows, lambda _: are_lists)
            return self._list_column(table)
        native = _core.read_baskets(baskets, self.job)
        only_bits = 0 < native.item_count() <= 2 and native.item_counts(2).keys() <= {0, 1}
        if only_bits and not self.options and _equal_lengths(baskets) > 2:
            raise DataError(
                "these lists of 0 and 1 look like one-hot rows; give numpy.array(rows), or "
                'layout="baskets" if 0 and 1 are the items'
            )
        return native

    def _mapping(self, source: Mapping[Any, Any]) -> Opened:
        names_columns = self.options.keys() & self._column_options()
        if names_columns or self.options.get("layout", "baskets") != "baskets":
            return Opened(self._table(_frames.of_mapping(source)))
        in_doubt = not self.options.keys() & {"layout", "split"} and len(source) > 1
        if in_doubt and _equal_lengths(source.values()):
            raise UsageError(
                "the dict's values are of one length, so they could be baskets or columns; give "
                'layout="baskets", or id= and item=, or another layout'
            )
        return Opened(self._baskets(source.values()), list(source))

    def _pandas(self, frame: Any) -> _core.Source:
        if self.like is None and self._asks_only_for("onehot") and frame.shape[1]:
            dtypes = frame.dtypes.tolist()
            if is_native_number(dtypes[0]) and len(set(dtypes)) == 1:
                native = self._one_hot(frame.to_numpy(), frame.columns.tolist())
                if native is not None:
                    return native
            elif (matrix := sparse_one_hot(frame)) is not None:
                return self._sparse(matrix, frame.columns.tolist())
        return self._table(_frames.of_pandas(_with_index(frame, self._mentions)))

    def _one_hot(self, matrix: Any, names: list[Any]) -> _core.Source | None:
        """The quick way, which takes only 0 and 1 under distinct names."""
        if not _are_distinct(names) or _has_blank_row(matrix):
            return None
        return _core.read_one_hot(matrix, names, self.job)

    def _column_names(self, matrix: Any) -> list[Any]:
        if matrix.ndim != 2:
            raise DataError("a matrix must have two dimensions")
        names = list(self.options.get("labels", range(matrix.shape[1])))
        if len(names) != matrix.shape[1]:
            raise UsageError(f"there are {len(names)} labels for {matrix.shape[1]} columns")
        return names

    def _matrix(self, matrix: Any) -> _core.Source:
        import numpy as np

        names = self._column_names(matrix)
        if isinstance(matrix, np.ma.MaskedArray):
            matrix = np.array(matrix.tolist(), dtype=object).reshape(matrix.shape)
        matrix = np.asarray(matrix)
        if self.like is None and self._asks_only_for("onehot") and is_native_number(matrix.dtype):
            native = self._one_hot(matrix, names)
            if native is not None:
                return native
        return self._table(_frames.of_matrix(matrix, names))

    def _sparse(self, matrix: Any, names: list[Any]) -> _core.Source:
        if self.options.get("layout", "onehot") != "onehot":
            raise UsageError("a sparse matrix is one-hot data, and takes no other layout")
        matrix = matrix.tocsr()
        if not (matrix.data > 0).all():
            if (matrix.data < 0).any():
                raise DataError("the sparse matrix has negative entries; give matrix > 0")
            matrix = matrix.copy() > 0
        if self._asks_only_for("onehot") and _are_distinct(names):
            return _core.read_sparse(matrix.indptr, matrix.indices, names, self.job)
        rows = (matrix.indices[start:end] for start, end in pairwise(matrix.indptr))
        as_lists = replace(self, options=self.options | {"layout": "baskets"})
        return as_lists._baskets([names[column] for column in row] for row in rows)
