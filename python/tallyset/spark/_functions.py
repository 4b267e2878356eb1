"""`mine` and `index` for a Spark DataFrame."""

from collections.abc import Iterable, Sequence
from typing import Any

from pyspark.sql import DataFrame, SparkSession

import tallyset
from tallyset import UsageError, _core
from tallyset._options import Border, Depth, FilePath, Kind, Label, Labels, Share
from tallyset.spark._cluster import Route, check_route, open_source
from tallyset.spark._columns import ItemType, names_of, select_baskets
from tallyset.spark._groups import mine_groups
from tallyset.spark._listing import set_listing, summarise


def mine(
    frame: DataFrame,
    *,
    items_col: str | None = None,
    id: str | Sequence[str] | None = None,
    item: str | None = None,
    by: str | Sequence[str] | None = None,
    kind: Kind = "ndi",
    min_count: int | None = None,
    min_support: Share | None = None,
    depth: Depth | None = None,
    border: Border | None = None,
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

    The keywords from `kind` to `bounds` are those of `tallyset.mine`.

    Args:
        frame: The baskets, or their items a row each.
        items_col: A column of arrays; the default is "items". Null arrays are dropped.
        id, item: In place of `items_col`, the columns that identify a basket and name an item.
        by: Columns whose groups are each mined on their own, and which then lead the result.
            `min_support` is a share of the group, and a group must fit in an executor's memory.
        route: "distributed" counts on the executors, "local" brings the baskets to the driver,
            and "auto" does that for up to ten million baskets and items together.
        partitions: Spreads the baskets over so many partitions first.
        quiet: Does not print the route to standard error.
    """
    options: dict[str, Any] = {
        "kind": kind,
        "min_count": min_count,
        "min_support": min_support,
        "depth": depth,
        "border": border,
        "top": top,
        "min_size": min_size,
        "max_size": max_size,
        "with_": _labels(with_),
        "without": _labels(without),
        "bounds": bounds,
    }
    _core.Call("mine", options)  # Checks them before any job runs.
    check_route(route, partitions)
    baskets = select_baskets(frame, items_col, names_of(id), item, names_of(by))
    if by:
        if route == "local" or partitions is not None:
            raise UsageError("by= mines on the executors, without route='local' or partitions=")
        return mine_groups(baskets, names_of(by), set_listing(options, baskets.item_type))
    with open_source(baskets, route, partitions, quiet) as source:
        return _list_sets(frame.sparkSession, source, options, baskets.item_type)


def _labels(labels: Labels | None) -> list[Label]:
    if labels is None:
        return []
    return (
        list(labels) if isinstance(labels, Iterable) and not isinstance(labels, str) else [labels]
    )


def _list_sets(
    spark: SparkSession, source: tallyset.Source, options: dict[str, Any], item_type: ItemType
) -> DataFrame:
    listing = set_listing(options, item_type)
    has_threshold = options["min_count"] is not None or options["min_support"] is not None
    if options["kind"] in ("ndi", "free") or options["top"] is not None or not has_threshold:
        return listing.on_driver(spark, source)
    # The other kinds can be exponentially larger than what the search holds.
    if source._native.has_data() and (short := listing.if_short(spark, source)) is not None:
        return short
    derived = set_listing({**options, "without": None}, item_type)
    return derived.from_index(spark, summarise(source, options))


def index(
    frame: DataFrame,
    *,
    items_col: str | None = None,
    id: str | Sequence[str] | None = None,
    item: str | None = None,
    kind: Kind = "ndi",
    min_count: int | None = None,
    min_support: Share | None = None,
    depth: Depth | None = None,
    border: Border | None = None,
    max_size: int | None = None,
    without: Labels | None = None,
    output: FilePath | None = None,
    route: Route = "auto",
    partitions: int | None = None,
    quiet: bool = False,
) -> tallyset.Index:
    """Builds the index that `tallyset.index` would from the same baskets, byte for byte.

    The keywords from `kind` to `output`, a path on the driver, are those of `tallyset.index`. The
    others are those of `tallyset.spark.mine`.
    """
    options: dict[str, Any] = {
        "kind": kind,
        "min_count": min_count,
        "min_support": min_support,
        "depth": depth,
        "border": border,
        "max_size": max_size,
        "without": _labels(without),
    }
    _core.Call("index", options)  # Checks them before any job runs.
    check_route(route, partitions)
    baskets = select_baskets(frame, items_col, names_of(id), item)
    with open_source(baskets, route, partitions, quiet) as source:
        return tallyset.index(source, output=output, **options)
