"""The driver's side: chooses a route, and counts each request in a Spark job or on the driver."""

import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any, Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyspark import StorageLevel
from pyspark.errors import PySparkException
from pyspark.sql import DataFrame, functions

import tallyset
from tallyset import DataError, LimitError, UsageError, _core
from tallyset._input import Opened
from tallyset.spark import _tasks
from tallyset.spark._columns import Baskets, map_batches
from tallyset.spark._tasks import Batches
from tallyset.spark._versions import collect

Route = Literal["auto", "local", "distributed"]

# The most baskets and items, together, that the automatic route brings to the driver. They take
# about 25 MB of Spark's default heap of 1 GB, and 100 MB in Python.
LOCAL_ENTRIES = 10_000_000
# Blocks lack the rare items and the repeated baskets, so they may fit the driver when the baskets
# do not. The automatic route then counts there, unless the request's keys times the blocks' bytes
# pass DRIVER_WORK, which takes about as long as a job does to start.
DRIVER_BLOCK_BYTES = 25_000_000
DRIVER_WORK = 10**12
# The candidates in one job; 0 takes the library's default.
BATCH_SIZE = 0
# Starting a task costs about as much as counting this many items, so smaller partitions are
# joined, down to MIN_TASKS of them.
TASK_ENTRIES = 2_000_000
MIN_TASKS = 16
# The most partial counts that the driver adds up itself, which spares a shuffle and a stage. As
# rows they take about 25 MB. A request's are packed, so several take the room of one row.
DRIVER_COUNTS = 1_000_000
_PACKED_COUNTS_IN_ROW = 8
# As on one machine, which keeps shares of the baskets exact.
_MOST_BASKETS = 2**53


def check_route(route: str, partitions: int | None) -> None:
    if route not in ("auto", "local", "distributed"):
        raise UsageError(f"route must be 'auto', 'local' or 'distributed', not {route!r}")
    if partitions is not None and (not isinstance(partitions, int) or partitions < 1):
        raise UsageError(f"the number of partitions must be 1 or more, not {partitions!r}")


@contextmanager
def open_source(
    baskets: Baskets, route: str, partitions: int | None, quiet: bool
) -> Iterator[tallyset.Source]:
    """Reads the baskets once. What is cached for them is freed on leaving."""
    with ExitStack() as cleanup:
        cluster = _Cluster(baskets, route, partitions, cleanup)
        noun = "baskets" if baskets.weight is None else "weighted baskets"
        size = f"{cluster.row_count:,} {noun} holding {cluster.entries:,} items"
        fits = cluster.row_count + cluster.entries <= LOCAL_ENTRIES
        is_local = route == "local" or (route == "auto" and fits)
        if not quiet:
            where = "local route, on the driver" if is_local else "distributed route"
            again = "" if cluster.is_cached else "; with no cache here, each pass reads the input"
            print(f"tallyset: {size}; mining by the {where}{again}", file=sys.stderr)
        yield tallyset.Source(Opened(cluster.collect() if is_local else cluster.as_source()))


def _map_here(table: pa.Table, task: Callable[[Batches], Batches], schema: pa.Schema) -> pa.Table:
    """As `map_batches`, on the driver."""
    return pa.Table.from_batches(task(iter(table.to_batches())), schema)


def _sums(rows: DataFrame | pa.Table) -> pa.Table:
    """The last column summed by the others, wherever the rows are."""
    *keys, summed = rows.schema.names
    if isinstance(rows, pa.Table):
        sums = rows.group_by(keys, use_threads=False).aggregate([(summed, "sum")])
        return sums.select([*keys, f"{summed}_sum"]).rename_columns([*keys, summed])
    return collect(rows.groupBy(*keys).agg(functions.sum(summed).alias(summed)))


@dataclass
class _Blocks:
    frame: DataFrame

    def suit_driver(self, key_count: int) -> bool:
        return self._bytes <= DRIVER_BLOCK_BYTES and self._bytes * key_count <= DRIVER_WORK

    @cached_property
    def table(self) -> pa.Table:
        return collect(self.frame)

    @cached_property
    def _bytes(self) -> int:
        return sum(size or 0 for (size,) in self.frame.selectExpr("length(block)").collect())


class _Cluster:
    def __init__(
        self, baskets: Baskets, route: str, partitions: int | None, cleanup: ExitStack
    ) -> None:
        self._may_fetch_blocks = route == "auto"
        self._baskets = baskets
        self._cleanup = cleanup
        self.is_cached = True
        frame = baskets.frame if partitions is None else baskets.frame.repartition(partitions)
        encode = partial(_tasks.encode_parts, tallyset.__version__, baskets.item_type.verbatim)
        self._parts = self._cache(map_batches(frame, encode, _tasks.PARTS))
        sizes = self._parts.selectExpr(
            *("rows", "baskets", "entries", "fingerprint", "error"),
            "length(tally) AS tally_bytes",
            "octet_length(concat_ws('', labels)) AS label_bytes",
        ).collect()
        if errors := [part.error for part in sizes if part.error is not None]:
            raise DataError(f"an executor cannot read its baskets: {min(errors)}")
        self.row_count: int = sum(part.rows for part in sizes)
        self.basket_count: int = sum(part.baskets for part in sizes)
        if self.basket_count > _MOST_BASKETS:
            raise LimitError(f"the weights add up to {self.basket_count:,}, past the limit of 2^53")
        self.entries: int = sum(part.entries for part in sizes)
        self._fingerprint = sum(part.fingerprint for part in sizes) % 2**64
        self._part_count = len(sizes)
        # Each of a part's items has at least one record in its tally.
        records = sum(part.tally_bytes for part in sizes) // _tasks.TALLY_RECORD.itemsize
        label_bytes = sum(part.label_bytes for part in sizes)
        self._has_few_items = records <= DRIVER_COUNTS and label_bytes <= DRIVER_BLOCK_BYTES
        self._task_count = partitions or max(MIN_TASKS, self.entries // TASK_ENTRIES)
        self._labels = pa.array([], pa.string())
        self._blocks: dict[int, _Blocks] = {}

    def collect(self) -> _core.Source:
        parts = collect(self._parts.select("fingerprint", "labels", "packed"))
        self._check_unchanged(sum(parts["fingerprint"].to_pylist()))
        labels = pc.unique(pc.list_flatten(parts["labels"]))
        gatherer = _core.Gatherer()
        for part in _tasks.rows(iter(parts.to_batches())):
            _tasks.gather(gatherer, part, labels, min_size=0)
        is_integer = self._baskets.item_type.is_integer
        job = _core.Job({}, None)
        return gatherer.take_data(labels.to_pylist(), is_integer, self._read_alike(), job)

    def as_source(self) -> _core.Source:
        # The fingerprints are summed with the items' counts, under the label null.
        counted = self._parts.selectExpr(
            "array_append(labels, NULL) AS labels",
            f"array_append(counts, pmod(fingerprint, {_tasks.CHECKED})) AS counts",
        )
        pairs = counted.select(functions.inline(functions.arrays_zip("labels", "counts")))
        sums = _sums(collect(pairs) if self._has_few_items else pairs)
        self._check_unchanged(sum(sums.filter(sums["labels"].is_null())["counts"].to_pylist()))
        items = sums.drop_null()
        source = _core.cluster_source(
            items["labels"].to_pylist(),
            self._baskets.item_type.is_integer,
            items["counts"].to_pylist(),
            self.basket_count,
            self._fingerprint,
            self._read_alike(),
            self._count,
            self._tally,
            BATCH_SIZE,
        )
        self._labels = pa.array(_core.label_texts(source), pa.string())
        return source

    def _count(
        self, request: bytes, item_count: int, min_count: int, key_count: int
    ) -> list[tuple[int, bytes]]:
        count = partial(_tasks.count_blocks, request)
        add = partial(_tasks.sum_slices, min_count)
        blocks = self._blocks_with(item_count)
        slices = partial(map_batches, blocks.frame, count, _tasks.SLICES)
        if self._part_count * key_count > DRIVER_COUNTS * _PACKED_COUNTS_IN_ROW:
            shuffled = slices().repartition("slice").sortWithinPartitions("slice")
            summed = collect(map_batches(shuffled, add, _tasks.SLICES))
        else:
            is_light = self._may_fetch_blocks and self.is_cached and blocks.suit_driver(key_count)
            here = _map_here(blocks.table, count, _tasks.SLICES) if is_light else collect(slices())
            summed = _map_here(here.sort_by("slice"), add, _tasks.SLICES)
        totals = dict(zip(*summed.to_pydict().values(), strict=True))
        self._check_unchanged(int(totals.pop(_tasks.FINGERPRINT, 0)))
        return list(totals.items())

    def _tally(self, item_count: int) -> bytes:
        """The counts by basket size of the first items, as records of the native code."""
        tally = partial(_tasks.tally_parts, pa.concat_arrays([self._labels[:item_count]]))
        parts = self._parts.select("fingerprint", "labels", "tally")
        if self._has_few_items:
            sums = _sums(_map_here(collect(parts), tally, _tasks.TALLIES))
        else:
            sums = _sums(map_batches(parts.coalesce(self._task_count), tally, _tasks.TALLIES))
        columns = np.array([sums[name].to_numpy() for name in _tasks.TALLIES.names], np.int64)
        is_check = columns[0] == _tasks.FINGERPRINT
        self._check_unchanged(int(columns[2, is_check].sum()))
        return np.rec.fromarrays(columns[:, ~is_check], _tasks.TALLY_RECORD).tobytes()

    def _blocks_with(self, item_count: int) -> _Blocks:
        """A search for the top sets lowers its threshold, and so may come back for more items."""
        if item_count > max(self._blocks, default=-1):
            make = partial(_tasks.make_blocks, pa.concat_arrays([self._labels[:item_count]]))
            parts = self._parts.select("fingerprint", "labels", "packed").coalesce(self._task_count)
            self._blocks[item_count] = _Blocks(self._cache(map_batches(parts, make, _tasks.BLOCKS)))
        return self._blocks[max(self._blocks)]

    def _cache(self, frame: DataFrame) -> DataFrame:
        try:
            frame.persist(StorageLevel.MEMORY_AND_DISK_DESER)
        except PySparkException as error:
            # Databricks' serverless compute has no cache. The fingerprints keep the result exact.
            if "NOT_SUPPORTED_WITH_SERVERLESS" not in str(error):
                raise
            self.is_cached = False
        else:
            self._cleanup.callback(frame.unpersist)
        return frame

    def _check_unchanged(self, fingerprint: int) -> None:
        """Spark rebuilds a lost partition from the input, which may no longer be the same."""
        if (fingerprint - self._fingerprint) % _tasks.CHECKED:
            raise DataError(
                "the baskets changed while they were being mined: Spark read a partition "
                "again and got other rows. Write the DataFrame to a table, and mine that"
            )

    def _read_alike(self) -> _core.Source:
        """One basket read as one machine would read these, for the settings an index records."""
        id, item, weight = self._baskets.id, self._baskets.item, self._baskets.weight
        row: dict[str, Any] = {name: ["item"] for name in (*id, item)} if item else {"": [["item"]]}
        if weight is not None:
            row[weight] = [1]
        return tallyset.read(pa.table(row), id=id, item=item, weight=weight)._native
