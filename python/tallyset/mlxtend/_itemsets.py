"""The four miners. They differ in mlxtend by their algorithm, and here by their order of rows."""

import math
from typing import Any

import numpy as np
import pandas as pd

from tallyset import _core
from tallyset._errors import DataError, UsageError
from tallyset._frames import is_native_number
from tallyset._input import sparse_one_hot
from tallyset._job import Job
from tallyset.mlxtend._missing import PartialTable, refuse_other_values

# The key in `DataFrame.attrs` that lets association_rules work on exact counts.
BASKETS = "num_itemsets"


def _numbers(df: pd.DataFrame) -> Any:
    cells = df.to_numpy()
    if cells.dtype.kind not in "biu" and pd.isna(cells).any():
        raise DataError(
            "NaN values are not permitted; use df.fillna(False) or df.dropna(), or give "
            "null_values=True to fpgrowth or fpmax"
        )
    return cells if is_native_number(cells.dtype) else np.where(cells == 1, 1, (cells != 0) * 2)


def _read(df: pd.DataFrame, job: _core.Job) -> _core.Source:
    """The baskets, whose labels are the columns' positions."""
    positions = list(range(df.shape[1]))
    if (sparse := sparse_one_hot(df)) is not None:
        rows = sparse.tocsr()
        rows.eliminate_zeros()
        return _core.read_sparse(rows.indptr, rows.indices, positions, job)
    source = _core.read_one_hot(_numbers(df), positions, job)
    if source is None:
        refuse_other_values(df.to_numpy())
    assert source is not None
    return source


def _arguments(df: object, kind: str, min_support: float, max_len: float | None) -> dict[str, Any]:
    if not isinstance(df, pd.DataFrame):
        raise TypeError(f"df must be a one-hot pandas DataFrame, not a {type(df).__name__}")
    if not 0 < min_support <= 1:
        raise UsageError(
            "`min_support` must be a positive number within the interval `(0, 1]`. "
            f"Got {min_support}."
        )
    max_size = None
    if max_len and max_len < df.shape[1]:
        # mlxtend extends a set that is shorter than max_len, but lists no longer maximal set.
        max_size = math.floor(max_len) if kind == "maximal" else math.ceil(max_len)
    return {"kind": kind, "min_support": float(min_support), "max_size": max_size}


def _item_names(df: pd.DataFrame, use_colnames: bool) -> list[Any]:
    return df.columns.tolist() if use_colnames else list(range(df.shape[1]))


def _search(
    df: pd.DataFrame, names: list[Any], arguments: dict[str, Any], by_column: bool = False
) -> pd.DataFrame:
    with Job({}) as job:
        source = _read(df, job)
        items = [names[int(column)] for column in source.item_counts(source.item_count())]
        supports, sets = _core.ordered_sets(source, arguments, items, by_column, job)
    result = pd.DataFrame(
        {"support": supports, "itemsets": pd.Series(sets, dtype=object, copy=False)}, copy=False
    )
    result.attrs[BASKETS] = len(df)
    return result


def _search_partial(df: pd.DataFrame, names: list[Any], arguments: dict[str, Any]) -> pd.DataFrame:
    """A set's support may exceed its subsets', so the search needs other bounds. As in mlxtend,
    each item is frequent, and so is the set when missing values count as present."""
    table, floor = PartialTable(df, names), arguments["min_support"]
    frequent = table.supports([[name] for name in names]) >= floor
    sets = _search(pd.DataFrame(table.possible & frequent), names, arguments)["itemsets"]
    supports = table.supports(sets.tolist())
    result = pd.DataFrame({"support": supports, "itemsets": sets})
    frequent_sets: pd.DataFrame = result.loc[supports >= floor]
    return frequent_sets.reset_index(drop=True)


def _mine(
    df: pd.DataFrame,
    kind: str,
    min_support: float,
    use_colnames: bool,
    max_len: float | None,
    null_values: bool = False,
) -> pd.DataFrame:
    arguments = _arguments(df, kind, min_support, max_len)
    search = _search_partial if null_values else _search
    return search(df, _item_names(df, use_colnames), arguments)


def apriori(
    df: pd.DataFrame,
    min_support: float = 0.5,
    use_colnames: bool = False,
    max_len: float | None = None,
    verbose: int = 0,
    low_memory: bool = False,
    n_jobs: int = 1,
) -> pd.DataFrame:
    """The frequent itemsets of a one-hot frame, as the columns support and itemsets (frozensets).

    Rows come by size and then by column, as in mlxtend. `verbose`, `low_memory` and `n_jobs` have
    no effect.
    """
    arguments = _arguments(df, "frequent", min_support, max_len)
    return _search(df, _item_names(df, use_colnames), arguments, by_column=True)


def fpgrowth(
    df: pd.DataFrame,
    min_support: float = 0.5,
    null_values: bool = False,
    use_colnames: bool = False,
    max_len: float | None = None,
    verbose: int = 0,
) -> pd.DataFrame:
    """The sets that `apriori` gives, by size alone.

    With `null_values`, a set's support is its share of the rows that have a value for each of its
    items.
    """
    return _mine(df, "frequent", min_support, use_colnames, max_len, null_values)


def fpmax(
    df: pd.DataFrame,
    min_support: float = 0.5,
    null_values: bool = False,
    use_colnames: bool = False,
    max_len: float | None = None,
    verbose: int = 0,
) -> pd.DataFrame:
    """The frequent itemsets that have no frequent superset, and at most `max_len` items."""
    return _mine(df, "maximal", min_support, use_colnames, max_len, null_values)


def hmine(
    df: pd.DataFrame,
    min_support: float = 0.5,
    use_colnames: bool = False,
    max_len: float | None = None,
    verbose: int = 0,
) -> pd.DataFrame:
    """The sets that `fpgrowth` gives. As in mlxtend, the supports have the dtype object."""
    return _mine(df, "frequent", min_support, use_colnames, max_len).astype({"support": object})
