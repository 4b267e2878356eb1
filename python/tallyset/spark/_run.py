"""The bodies of the functions in `_commands.py`. `options` are those of the library's command."""

from collections.abc import Iterable, Sequence
from typing import Any

from pyspark.sql import DataFrame, SparkSession

import tallyset
from tallyset import UsageError, _core
from tallyset._options import FilePath, Label, Labels
from tallyset.spark._cluster import check_route, open_source
from tallyset.spark._columns import ItemType, names_of, select_baskets
from tallyset.spark._groups import mine_groups
from tallyset.spark._listing import set_listing, summarise

Names = str | Sequence[str] | None


def mine(
    frame: DataFrame,
    items_col: str | None,
    id: Names,
    item: str | None,
    weight: str | None,
    by: Names,
    route: str,
    partitions: int | None,
    quiet: bool,
    **options: Any,
) -> DataFrame:
    options |= {name: _labels(options[name]) for name in ("with_", "without")}
    options["kind"] = options["kind"] or "ndi"
    _core.Call("mine", options)  # Checks them before any job runs.
    check_route(route, partitions)
    baskets = select_baskets(frame, items_col, names_of(id), item, names_of(by), weight)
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
    items_col: str | None,
    id: Names,
    item: str | None,
    weight: str | None,
    output: FilePath | None,
    route: str,
    partitions: int | None,
    quiet: bool,
    **options: Any,
) -> tallyset.Index:
    options["without"] = _labels(options["without"])
    _core.Call("index", options)  # Checks them before any job runs.
    check_route(route, partitions)
    baskets = select_baskets(frame, items_col, names_of(id), item, weight=weight)
    with open_source(baskets, route, partitions, quiet) as source:
        if options["kind"] == "baskets" and not source._native.has_data():
            raise UsageError(
                'kind="baskets" holds every basket, so they must all come to the driver; '
                'give route="local" if they fit there'
            )
        return tallyset.index(source, output=output, **options)
