"""Mining each group on its own, whole on one executor, all in one job."""

from functools import partial

import pyarrow as pa
from pyspark.sql import DataFrame

import tallyset
from tallyset import UsageError, _core
from tallyset.spark._columns import Baskets, key_names
from tallyset.spark._listing import Listing
from tallyset.spark._tasks import read_baskets
from tallyset.spark._versions import map_groups


def mine_groups(baskets: Baskets, by: tuple[str, ...], listing: Listing) -> DataFrame:
    for name in by:
        if name.lower() in listing.schema.names:
            raise UsageError(f"the result has a column {name!r} of its own; rename that of by=")
    mine_group = partial(_mine_group, listing)
    found = map_groups(baskets.frame, key_names(len(by)), mine_group, listing.schema)
    return listing.typed(found).toDF(*by, *listing.schema.names)


def _mine_group(listing: Listing, group: pa.Table) -> pa.Table:
    """An item of `with_` or `without` need not occur in every group."""
    data = read_baskets(group.to_batches())
    options = dict(listing.options)
    if options["with_"] or options["without"]:
        known = set(_core.label_texts(data._native))
        if not known.issuperset(map(str, options["with_"])):
            return listing.schema.empty_table()
        options["without"] = [label for label in options["without"] if str(label) in known]
    return listing.table(tallyset.mine(data, threads=1, **options))
