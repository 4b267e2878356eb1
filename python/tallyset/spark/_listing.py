"""Results as DataFrames, however large they are."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import pyarrow as pa
from pyspark.sql import DataFrame, SparkSession

import tallyset
from tallyset.spark._columns import ItemType, map_batches
from tallyset.spark._tasks import Batches
from tallyset.spark._verbatim import has_protected
from tallyset.spark._versions import distribute

# A longer result would strain the driver's heap, so an executor lists it from the index.
DRIVER_ROWS = 200_000
_BATCH_ROWS = 50_000


@dataclass(frozen=True)
class Listing:
    """A call of `tallyset.mine` or `tallyset.rules`, and the columns to take from its result."""

    command: Callable[..., Any]
    options: Mapping[str, Any]
    item_type: ItemType
    item_columns: tuple[str, ...]
    number_columns: Mapping[str, pa.DataType]

    @property
    def schema(self) -> pa.Schema:
        lists = dict.fromkeys(self.item_columns, pa.list_(self.item_type.arrow))
        return pa.schema({**lists, **self.number_columns})

    def table(self, result: tallyset.Records) -> pa.Table:
        if not len(result):
            return self.schema.empty_table()
        return result.to_arrow().select(self.schema.names).cast(self.schema)

    def typed(self, frame: DataFrame) -> DataFrame:
        """`frame` with its items back in the users' type."""
        cast = {name: self.item_type.from_engine(frame[name]) for name in self.item_columns}
        return frame.withColumns(cast)

    def on_driver(self, spark: SparkSession, source: tallyset.Source) -> DataFrame:
        return self._distribute(spark, self.table(self.command(source, **self.options)))

    def if_short(self, spark: SparkSession, source: tallyset.Source) -> DataFrame | None:
        """The result, made on the driver, or None once it passes DRIVER_ROWS."""
        tables, rows = [self.schema.empty_table()], 0
        for table in self._tables(source, threads=None):
            rows += len(table)
            if rows > DRIVER_ROWS:
                return None
            tables.append(table)
        return self._distribute(spark, pa.concat_tables(tables).combine_chunks())

    def from_index(self, spark: SparkSession, index: tallyset.Index) -> DataFrame:
        short = self.if_short(spark, index)
        if short is not None:
            return short
        one_task = spark.range(1, numPartitions=1)
        return self.typed(map_batches(one_task, partial(self._stream, index), self.schema))

    def _distribute(self, spark: SparkSession, table: pa.Table) -> DataFrame:
        # Spark is slow to restore labels one by one, and few results have any that need it.
        verbatim = self.item_type.verbatim and any(
            has_protected(table[name]) for name in self.item_columns
        )
        listing = replace(self, item_type=replace(self.item_type, verbatim=verbatim))
        return listing.typed(distribute(spark, table))

    def _tables(self, source: tallyset.Source, threads: int | None) -> Iterable[pa.Table]:
        results = self.command(source, batch_size=_BATCH_ROWS, threads=threads, **self.options)
        return map(self.table, results)

    def _stream(self, index: tallyset.Index, trigger: Batches) -> Batches:
        for _ in trigger:
            for table in self._tables(index, threads=1):
                yield from table.to_batches()


def set_listing(options: Mapping[str, Any], item_type: ItemType) -> Listing:
    numbers = {"count": pa.int64(), "support": pa.float64()}
    if options.get("bounds"):
        numbers |= {"lower": pa.int64(), "upper": pa.int64()}
    return Listing(tallyset.mine, options, item_type, ("items",), numbers)


def summarise(source: tallyset.Source, options: Mapping[str, Any]) -> tallyset.Index:
    """The non-derivable sets from which `tallyset.mine(**options)` follows."""
    # Whether a set is closed or maximal depends on larger ones.
    sees_supersets = options["kind"] in ("closed", "maximal")
    return tallyset.index(
        source,
        min_count=options.get("min_count"),
        min_support=options.get("min_support"),
        max_size=None if sees_supersets else options.get("max_size"),
        without=options.get("without"),
    )
