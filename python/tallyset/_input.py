"""Takes whatever holds baskets to the native reader that suits it."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from tallyset import _core, _frames, _parquet
from tallyset._errors import DataError, UsageError
from tallyset._frames import is_instance, is_native_number
from tallyset._keywords import FILE_OPTIONS


class Opened(NamedTuple):
    native: _core.Source
    row_names: Any = None
    """A pandas index or a list: what the input called its rows."""
    paths: Sequence[str] = ()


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


@dataclass
class Reader:
    """`options` are the read options that were given. `like` fills in the others."""

    options: dict[str, Any]
    like: _core.Source | None
    job: _core.Job

    def open(self, source: Any) -> Opened:
        if isinstance(source, str | os.PathLike):
            return self._paths([source])
        if _is_paths(source):
            return self._paths(source)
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
                table = _frames.of_arrow(source)
                index = source.index[table.source_rows or slice(None)]
                read = self._list_column if table.is_list(0) else self._table
                return Opened(read(table), index)
            return Opened(self._baskets(source.tolist()), source.index)
        if is_instance(source, "polars", "LazyFrame"):
            source = source.collect()
        if is_instance(source, "pyarrow.dataset", "Dataset"):
            return Opened(self._table(_parquet.of_dataset(source)))
        if is_instance(source, "pyarrow.dataset", "Scanner"):
            source = source.to_reader()
        if _frames.is_arrow(source):
            table = _frames.of_arrow(source)
            return Opened(self._table(table), table.source_rows)
        if is_instance(source, "numpy", "ndarray") and source.dtype.names:
            columns = {name: source[name] for name in source.dtype.names}
            return Opened(self._table(_frames.of_mapping(columns)))
        if isinstance(source, Mapping):
            return self._mapping(source)
        if not isinstance(source, Iterable):
            raise UsageError(
                f"cannot read baskets from a {type(source).__name__}; give a path, a list of "
                "baskets, a data frame or a matrix"
            )
        return Opened(self._baskets(source))

    def _refuse(self, names: Iterable[str], owner: str) -> None:
        for name in names:
            if name in self.options:
                raise UsageError(f"{name}= is for {owner} only")

    def _asks_only_for(self, layout: str) -> bool:
        others = self.options.keys() - {"layout", "labels"}
        return not others and self.options.get("layout", layout) == layout

    def _paths(self, given: Iterable[Any]) -> Opened:
        self._refuse(["labels"], "matrices")
        paths = [os.path.expanduser(os.fsdecode(path)) for path in given]
        if any("\0" in path for path in paths):
            raise UsageError("a path cannot hold a null character")
        if all(map(_parquet.is_parquet, paths)):
            self._refuse(FILE_OPTIONS, "files of text")
            return Opened(self._table(_parquet.of_paths(paths, self._named_columns())), paths=paths)
        names = [os.fsencode(path) for path in paths]
        return Opened(_core.read_paths(names, self.options, self.like, self.job), paths=paths)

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
        return _core.read_content(content, self.options, self.like, self.job)

    def _table(self, table: _frames.Table) -> _core.Source:
        return _core.read_columns(table, self.options, self.like, self.job)

    def _list_column(self, table: _frames.Table) -> _core.Source:
        """Plain baskets, to which the columns of `like` do not apply."""
        return _core.read_columns(table, {"layout": "baskets", **self.options}, self.like, self.job)

    def _baskets(self, baskets: Iterable[Any]) -> _core.Source:
        self._refuse(["id", "item", "ignore", "where", "bins"], "data with named columns")
        if self.options.get("layout", "baskets") != "baskets":
            raise UsageError("lists are baskets; for another layout make a data frame or an array")
        if not self._asks_only_for("baskets"):
            rows = list(baskets)
            return self._list_column(
                _frames.Table(["items"], len(rows), lambda _: rows, lambda _: True)
            )
        native = _core.read_baskets(baskets, self.job)
        only_bits = 0 < native.item_count() <= 2 and native.item_counts(2).keys() <= {0, 1}
        if only_bits and not self.options and _equal_lengths(baskets) > 2:
            raise DataError(
                "these lists of 0 and 1 look like one-hot rows; give numpy.array(rows), or "
                'layout="baskets" if 0 and 1 are the items'
            )
        return native

    def _mapping(self, source: Mapping[Any, Any]) -> Opened:
        if self.options.keys() & {"id", "item"} or self.options.get("layout") not in (
            None,
            "baskets",
        ):
            return Opened(self._table(_frames.of_mapping(source)))
        if "layout" not in self.options and len(source) > 1 and _equal_lengths(source.values()):
            raise UsageError(
                "the dict's values are of one length, so they could be baskets or columns; give "
                'layout="baskets", or id= and item=, or another layout'
            )
        return Opened(self._baskets(source.values()), list(source))

    def _pandas(self, frame: Any) -> _core.Source:
        if self.like is None and self._asks_only_for("onehot") and frame.shape[1]:
            dtypes = frame.dtypes.tolist()
            if is_native_number(dtypes[0]) and len(set(dtypes)) == 1:
                native = _core.read_one_hot(frame.to_numpy(), frame.columns.tolist(), self.job)
                if native is not None:
                    return native
            elif (matrix := sparse_one_hot(frame)) is not None:
                return self._sparse(matrix, frame.columns.tolist())
        named = [name for name in frame.index.names if name not in (None, *frame.columns)]
        if named and "id" in self.options:
            frame = frame.reset_index(named)
        return self._table(_frames.of_pandas(frame))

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
            native = _core.read_one_hot(matrix, names, self.job)
            if native is not None:
                return native
        return self._table(_frames.of_matrix(matrix, names))

    def _sparse(self, matrix: Any, names: list[Any]) -> _core.Source:
        if not self._asks_only_for("onehot"):
            raise UsageError("a sparse matrix is one-hot data, and takes no option but labels=")
        matrix = matrix.tocsr()
        if not (matrix.data > 0).all():
            if (matrix.data < 0).any():
                raise DataError("the sparse matrix has negative entries; give matrix > 0")
            matrix = matrix.copy() > 0
        return _core.read_sparse(matrix.indptr, matrix.indices, names, self.job)
