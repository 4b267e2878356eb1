"""What runs on the executors: each task turns Arrow batches into Arrow batches.

Baskets become parts, each with its own item numbers; parts become blocks, which hold only the
frequent items under the whole data's numbers; and blocks answer the driver's requests with slices
of counts, which are then summed.
"""

from collections.abc import Iterator, Sequence
from itertools import groupby

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

import tallyset
from tallyset import _core
from tallyset._frames import arrow_column, of_cells
from tallyset._input import Opened
from tallyset.spark._verbatim import protect

Batches = Iterator[pa.RecordBatch]

# The baskets and their items in one part or block. It bounds a task's memory at about 0.5 GB.
BLOCK_ENTRIES = 1 << 23

PARTS = pa.schema(
    {
        "rows": pa.int64(),
        "baskets": pa.int64(),
        "entries": pa.int64(),
        "fingerprint": pa.int64(),
        "labels": pa.list_(pa.string()),
        "counts": pa.list_(pa.int64()),
        "packed": pa.binary(),
        "tally": pa.binary(),
        "error": pa.string(),
    }
)
BLOCKS = pa.schema({"fingerprint": pa.int64(), "block": pa.binary()})
SLICES = pa.schema({"slice": pa.int64(), "counts": pa.binary()})
TALLIES = pa.schema({"item": pa.int64(), "size": pa.int64(), "count": pa.int64()})
# So many baskets of this size hold the item. With NO_ITEM, there are so many of this size.
TALLY_RECORD = np.dtype([("item", np.uint32), ("size", np.uint32), ("count", np.uint64)])

# Fingerprints are compared in their low bits, whose sum cannot overflow in Spark.
CHECKED = 2**32
# Stands in place of a slice's or an item's number, for the fingerprint of the baskets counted.
FINGERPRINT = -1


def one_thread() -> _core.Job:
    """Spark runs a task on each core already."""
    return _core.Job({"threads": 1}, None)


def read_baskets(batches: Sequence[pa.RecordBatch], verbatim: bool = False) -> tallyset.Dataset:
    """Of the column `items`, and `weights` if there is one."""
    columns = {"items": [protect(one["items"]) if verbatim else one["items"] for one in batches]}
    options = {"layout": "baskets"}
    if "weights" in batches[0].schema.names:
        columns["weight"] = [_only_weights(batch["weights"]) for batch in batches]
        options["weight"] = "weight"
    cells = [_core.ArrowColumn.join(list(map(arrow_column, chunks))) for chunks in columns.values()]
    table = of_cells(list(columns), cells, len(cells[0]))
    return tallyset.Dataset(Opened(_core.read_columns(table, options, None, one_thread())))


def _only_weights(lists: pa.Array) -> pa.Array:
    several = lists.filter(pc.greater(pc.list_value_length(lists), 1))
    if len(several):
        first, second = sorted(several[0].as_py())[:2]
        raise tallyset.DataError(
            f"the rows of one basket have the weights {first!r} and {second!r}; give them the same"
        )
    return lists.flatten()


def _check_version(driver_version: str) -> None:
    if driver_version != tallyset.__version__:
        raise tallyset.UsageError(
            f"the driver has tallyset {driver_version} and an executor {tallyset.__version__}; "
            "install the same version on both"
        )


def encode_parts(driver_version: str, verbatim: bool, batches: Batches) -> Batches:
    _check_version(driver_version)
    for run in _runs(batches):
        try:
            part = _core.pack_part(read_baskets(run, verbatim)._native, one_thread())
        except tallyset.DataError as error:
            # Spark would retry the task, and then bury the cause in an exception of its own.
            part = {"error": str(error)}
        yield pa.RecordBatch.from_pylist([part], PARTS)


def _runs(batches: Batches) -> Iterator[list[pa.RecordBatch]]:
    run, entries = [], 0
    for batch in batches:
        run.append(batch)
        entries += len(batch) + len(batch["items"].flatten())
        if entries >= BLOCK_ENTRIES:
            yield run
            run, entries = [], 0
    if entries:
        yield run


def _numbers(part: dict[str, pa.Scalar], labels: pa.Array) -> NDArray[np.uint32]:
    """The place in `labels` of each of the part's items, or NO_ITEM."""
    places = pc.index_in(part["labels"].values, value_set=labels)
    return np.asarray(places.cast(pa.uint32()).fill_null(_core.NO_ITEM))


def tally_parts(labels: pa.Array, batches: Batches) -> Batches:
    """The counts by basket size of all baskets, and of the items in `labels`."""
    for part in rows(batches):
        tally = np.frombuffer(part["tally"].as_py(), TALLY_RECORD).copy()
        of_items = tally["item"] != _core.NO_ITEM
        tally["item"][of_items] = _numbers(part, labels)[tally["item"][of_items]]
        kept = tally[~of_items | (tally["item"] != _core.NO_ITEM)]
        yield pa.record_batch([kept[name].astype(np.int64) for name in TALLIES.names], TALLIES)
        yield pa.record_batch(
            [[FINGERPRINT], [0], [part["fingerprint"].as_py() % CHECKED]], TALLIES
        )


def gather(
    gatherer: _core.Gatherer, part: dict[str, pa.Scalar], labels: pa.Array, min_size: int
) -> None:
    """Adds a part's baskets, with each item numbered by its place in `labels` or left out."""
    gatherer.add(part["packed"].as_py(), _numbers(part, labels).tobytes(), min_size, one_thread())


def rows(batches: Batches) -> Iterator[dict[str, pa.Scalar]]:
    for batch in batches:
        for row in range(len(batch)):
            yield {name: batch[name][row] for name in batch.schema.names}


def make_blocks(labels: pa.Array, batches: Batches) -> Batches:
    """A basket with fewer than two of `labels` holds no candidate, and is dropped."""
    gatherer = _core.Gatherer()

    def take_blocks() -> Batches:
        for block in gatherer.take_blocks(one_thread()):
            yield pa.record_batch([[None], [block]], BLOCKS)

    fingerprint = 0
    for part in rows(batches):
        gather(gatherer, part, labels, min_size=2)
        fingerprint += part["fingerprint"].as_py()
        if gatherer.entries() >= BLOCK_ENTRIES // 2:
            yield from take_blocks()
    yield from take_blocks()
    yield pa.record_batch([[(fingerprint + 2**63) % 2**64 - 2**63], [None]], BLOCKS)


def count_blocks(request: bytes, batches: Batches) -> Batches:
    for row in rows(batches):
        if row["block"].is_valid:
            yield _slices(_core.count_block(request, row["block"].as_py(), one_thread()))
        else:
            yield _slices([(FINGERPRINT, str(row["fingerprint"].as_py()).encode())])


def sum_slices(min_count: int, batches: Batches) -> Batches:
    """Takes slices sorted by number."""
    total = _core.SliceSum()
    for number, group in groupby(rows(batches), key=lambda row: row["slice"].as_py()):
        parts = (row["counts"].as_py() for row in group)
        if number == FINGERPRINT:
            yield _slices([(number, str(sum(map(int, parts))).encode())])
            continue
        for part in parts:
            total.add(part)
        if counts := total.take(min_count):
            yield _slices([(number, counts)])


def _slices(slices: list[tuple[int, bytes]]) -> pa.RecordBatch:
    return pa.record_batch([[row[0] for row in slices], [row[1] for row in slices]], SLICES)
