"""Mining each group on its own, whole on one executor, all in one job."""

import pyarrow as pa
from pyspark.sql import DataFrame, types
from pyspark.sql.pandas.types import from_arrow_schema

import tallyset
from tallyset import UsageError, _core
from tallyset.spark._columns import Baskets, key_names
from tallyset.spark._listing import Listing
from tallyset.spark._tasks import read_baskets


def mine_groups(baskets: Baskets, by: tuple[str, ...], listing: Listing) -> DataFrame:
    for name in by:
        if name.lower() in listing.schema.names:
            raise UsageError(f"the result has a column {name!r} of its own; rename that of by=")
    keys = key_names(len(by))

    def mine_group(group: pa.Table) -> pa.Table:
        sets = _mine_group(group["items"], listing)
        first_row = pa.repeat(0, len(sets))
        return pa.table(
            [*group.select(keys).slice(0, 1).take(first_row).columns, *sets.columns],
            names=[*keys, *sets.column_names],
        )

    schema = types.StructType(
        [*baskets.frame.schema.fields[: len(by)], *from_arrow_schema(listing.schema)]
    )
    found = baskets.frame.groupBy(*keys).applyInArrow(mine_group, schema)
    return listing.typed(found).toDF(*by, *listing.schema.names)


def _mine_group(items: pa.ChunkedArray, listing: Listing) -> pa.Table:
    """An item of `with_` or `without` need not occur in every group."""
    data = read_baskets(items.chunks)
    options = dict(listing.options)
    if options["with_"] or options["without"]:
        known = set(_core.label_texts(data._native))
        if not known.issuperset(map(str, options["with_"])):
            return listing.schema.empty_table()
        options["without"] = [label for label in options["without"] if str(label) in known]
    return listing.table(tallyset.mine(data, threads=1, **options))
