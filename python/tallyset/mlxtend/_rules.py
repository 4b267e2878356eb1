"""Rules from a frame of itemsets."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import pandas as pd

from tallyset import _core
from tallyset._errors import UsageError
from tallyset._job import Job
from tallyset.mlxtend._itemsets import BASKETS
from tallyset.mlxtend._missing import PartialTable

# mlxtend's names, in its order, and the library's. Without missing values, representativity is 1.
_MEASURES = {
    "antecedent support": "if_support",
    "consequent support": "then_support",
    "support": "support",
    "confidence": "confidence",
    "lift": "lift",
    "representativity": "support",
    "leverage": "leverage",
    "conviction": "conviction",
    "zhangs_metric": "zhang",
    "jaccard": "jaccard",
    "certainty": "certainty",
    "kulczynski": "kulczynski",
}
# What mlxtend gives where these measures are undefined.
_UNDEFINED = {"conviction": np.inf, "zhangs_metric": 0.0, "certainty": 0.0}


def _weights(supports: Any, guesses: Iterable[Any]) -> tuple[Any, int]:
    """Counts and their total, if a guess at the total gives back every support; else the shares."""
    for total in guesses:
        if isinstance(total, int | np.integer) and total > 1:
            counts = np.rint(supports * total)
            if np.array_equal(counts / total, supports):
                return counts, int(total)
    return supports, 1


def _objects(values: Any) -> Any:
    return np.fromiter(values, dtype=object, count=len(values))


def _measure(rules: _core.Records, name: str) -> Any:
    if name == "representativity":
        return np.ones(len(rules))
    values = rules.array(_MEASURES[name])
    return (
        np.where(np.isnan(values), _UNDEFINED[name], values)
        if name in _UNDEFINED
        else values.copy()
    )


def _search(sets: Any, weights: Any, arguments: dict[str, Any]) -> _core.Records:
    try:
        with Job({}) as job:
            return _core.rules_of_sets(sets, weights, arguments, job)
    except UsageError as error:
        raise KeyError(
            "the frame is missing a subset of one of its itemsets, as fpmax's and filtered frames "
            "are; mine with fpgrowth, or give support_only=True"
        ) from error


def _sides(rules: _core.Records) -> list[Any]:
    return [rules.objects(side, True) for side in ("if", "then")]


def _frame(sides: list[Any], columns: dict[str, Any]) -> pd.DataFrame:
    antecedents, consequents = (pd.Series(side, dtype=object, copy=False) for side in sides)
    return pd.DataFrame(
        {"antecedents": antecedents, "consequents": consequents, **columns}, copy=False
    )


def _passing(rules: pd.DataFrame, values: Any, min_threshold: float) -> pd.DataFrame:
    floor = min_threshold - abs(min_threshold) * _core.SHARE_TOLERANCE
    passing: pd.DataFrame = rules.loc[values >= floor]
    return passing.reset_index(drop=True)


def _table_of(df_orig: pd.DataFrame, sets: list[Any], supports: Any) -> PartialTable:
    """Items are the columns' names or their positions. Integers may be either, and then the
    reading that comes nearest to the supports is the right one."""
    items = frozenset().union(*sets)
    readings = (df_orig.columns.tolist(), list(range(df_orig.shape[1])))
    tables = [PartialTable(df_orig, names) for names in readings if items.issubset(names)]
    if not tables:
        raise KeyError(f"df_orig has no column {next(iter(items - set(readings[0])))!r}")
    return min(tables, key=lambda table: np.abs(table.supports(sets) - supports).sum())


def association_rules(
    df: pd.DataFrame,
    num_itemsets: int | None = 1,
    df_orig: pd.DataFrame | None = None,
    null_values: bool = False,
    metric: str = "confidence",
    min_threshold: float = 0.8,
    support_only: bool = False,
    return_metrics: Sequence[str] = tuple(_MEASURES),
) -> pd.DataFrame:
    """Every split of every itemset whose `metric` is at least `min_threshold`.

    The columns are antecedents and consequents (frozensets), and `return_metrics`. The threshold
    is tested on exact counts when `df` comes from this package or `num_itemsets` is the number of
    baskets. Otherwise a value passes that is short of it by no more than 1e-12 of it.

    With `support_only`, `df` need not hold the subsets of its sets, the metric is support, and the
    other columns are NaN.

    With `null_values`, the measures come from `df_orig`, the one-hot frame. Confidence leaves out
    the rows in which a consequent is missing, and representativity is the share of the rows in
    which no item of the rule is.
    """
    if null_values and df_orig is None:
        raise TypeError("null_values=True needs df_orig, the frame that the sets were mined from")
    if not {"support", "itemsets"} <= set(df.columns):
        raise UsageError("the frame needs the columns 'support' and 'itemsets'")
    metric = "support" if support_only else metric
    for name in (metric, *return_metrics):
        if name not in _MEASURES:
            raise UsageError(f"unknown metric {name!r}; choose from {', '.join(_MEASURES)}")
    given = dict(zip(map(frozenset, df["itemsets"].tolist()), df["support"].tolist(), strict=True))
    sets = list(given)
    supports = np.fromiter(given.values(), dtype=float, count=len(given))
    if not ((supports >= 0) & (supports <= 1)).all():
        raise UsageError("each support must be a share of the baskets, from 0 to 1")
    if null_values and df_orig is not None and not support_only:
        every_split = {"filter": "support", "floor": 0, "sides_as_items": True}
        sides = _sides(_search(sets, supports, every_split))
        measures = _table_of(df_orig, sets, supports).measures(*sides)
        result = _frame(sides, {name: measures[name] for name in return_metrics})
        return _passing(result, measures[metric], min_threshold)
    weights, total = _weights(supports, (num_itemsets, df.attrs.get(BASKETS)))

    # The library lets no undefined value pass, so then every rule is made and tested here.
    tested_here = metric == "representativity" or (
        metric in _UNDEFINED and _UNDEFINED[metric] >= min_threshold
    )
    measured = ["support"] if support_only else [metric, *return_metrics]
    arguments = {
        "filter": "support" if tested_here else _MEASURES[metric],
        "floor": 0 if tested_here else float(min_threshold),
        "measures": {_MEASURES[name] for name in measured},
        "sides_as_items": support_only,
        "total": total,
    }
    rules = _search(sets, weights, arguments)
    columns: dict[str, Any] = {}
    if support_only:
        sides = _sides(rules)
        columns = {name: np.full(len(rules), np.nan) for name in return_metrics}
        columns["support"] = _measure(rules, "support")
    else:
        sides = [_objects(sets).take(rules.array(side)) for side in ("if_set", "then_set")]
        columns = {name: _measure(rules, name) for name in return_metrics}
    result = _frame(sides, columns)
    return _passing(result, _measure(rules, metric), min_threshold) if tested_here else result
