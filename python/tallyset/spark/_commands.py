"""The commands for a Spark DataFrame.

python/generate.py writes this file from the library's tables of options.
"""

from collections.abc import Sequence
from typing import Literal

from pyspark.sql import DataFrame

from tallyset import Index
from tallyset._options import Depth, FilePath, Labels, Share
from tallyset.spark import _run
from tallyset.spark._cluster import Route


def index(
    frame: DataFrame,
    *,
    items_col: str | None = None,
    id: str | Sequence[str] | None = None,
    item: str | None = None,
    weight: str | None = None,
    min_count: int | None = None,
    min_support: Share | None = None,
    max_bytes: int | str | None = None,
    kind: Literal["ndi", "free", "closed", "maximal", "frequent", "baskets"] | None = None,
    depth: Depth | None = None,
    border: Literal["frequent", "infrequent", "generators", "all"] | None = None,
    max_size: int | None = None,
    without: Labels | None = None,
    output: FilePath | None = None,
    route: Route = "auto",
    partitions: int | None = None,
    quiet: bool = False,
) -> Index:
    """Builds the index that `tallyset.index` would from the same baskets, byte for byte.

    Args:
        frame: The baskets, or their items a row each.
        items_col: A column of arrays; the default is "items". Null arrays are dropped.
        id: In place of items_col, the columns that identify a basket.
        item: The column of items, with id=.
        weight: A column that says how many times each basket counts.
        min_count: The threshold as a number of baskets. An index defaults to its own.
        min_support: The threshold as a share of the baskets, such as 0.01 or 1%.
        max_bytes: In place of a threshold: take the lowest whose file fits, such as 500K or 20M.
        kind: ndi (non-derivable sets, the default), free, closed, frequent or baskets.
        depth: The deepest deduction rules to use: a number or 'all'. Default: all for ndi, and 1
            for free.
        border: With kind="free", the part of the border to add: frequent (the default), infrequent,
            generators or all.
        max_size: Be lossless up to N items, and give estimates beyond.
        without: Remove this item from the data first.
        output: A file to save the result to.
        route: "distributed" counts on the executors, "local" brings the baskets to the driver, and
            "auto" does that for up to ten million baskets and items together.
        partitions: Spreads the baskets over so many partitions first.
        quiet: Does not print the route to standard error.
    """
    return _run.index(**locals())


def mine(
    frame: DataFrame,
    *,
    items_col: str | None = None,
    id: str | Sequence[str] | None = None,
    item: str | None = None,
    weight: str | None = None,
    by: str | Sequence[str] | None = None,
    min_count: int | None = None,
    min_support: Share | None = None,
    kind: Literal["ndi", "free", "closed", "maximal", "frequent"] | None = None,
    depth: Depth | None = None,
    border: Literal["frequent", "infrequent", "generators", "all"] | None = None,
    top: int | None = None,
    min_size: int | None = None,
    max_size: int | None = None,
    with_: Labels | None = None,
    without: Labels | None = None,
    bounds: bool = False,
    route: Route = "auto",
    partitions: int | None = None,
    quiet: bool = False,
) -> DataFrame:
    """Lists itemsets, in the columns items, count and support.

    Args:
        frame: The baskets, or their items a row each.
        items_col: A column of arrays; the default is "items". Null arrays are dropped.
        id: In place of items_col, the columns that identify a basket.
        item: The column of items, with id=.
        weight: A column that says how many times each basket counts.
        by: Columns whose groups are each mined on their own, and which then lead the result.
            min_support is a share of the group, which must fit in an executor's memory.
        min_count: The threshold as a number of baskets. An index defaults to its own.
        min_support: The threshold as a share of the baskets, such as 0.01 or 1%.
        kind: ndi (non-derivable, the default), free, closed, maximal or frequent.
        depth: The deepest deduction rules to use: a number or 'all'. Default: all for ndi; 1 for
            free, where 1 gives the generators and 2 the disjunction-free sets.
        border: With kind="free", add this part of the border: frequent, infrequent, generators or
            all.
        top: Only the K sets of highest count. Ties go to the smaller set, then label order.
        min_size: Only sets of N or more items. Default: 1; 0 adds the empty set.
        max_size: Only sets of at most N items.
        with_: Only sets that hold this item.
        without: Remove this item from the data first.
        bounds: Add the lower and upper bound that each set's subsets imply, at depth=.
        route: "distributed" counts on the executors, "local" brings the baskets to the driver, and
            "auto" does that for up to ten million baskets and items together.
        partitions: Spreads the baskets over so many partitions first.
        quiet: Does not print the route to standard error.
    """
    return _run.mine(**locals())
