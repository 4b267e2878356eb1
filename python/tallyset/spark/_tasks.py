"""What runs on the executors: each task turns Arrow batches into Arrow batches.

Baskets become parts, each with its own item numbers; parts become blocks, which hold only the
frequent items under the whole data's numbers; and blocks answer the driver's requests with slices
of counts, which are then summed.
"""

from collections.abc import Iterable, Iterator
from itertools import groupby

import pyarrow as pa
import pyarrow.compute as pc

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
        "baskets": pa.int64(),
        "entries": pa.int64(),
        "fingerprint": pa.int64(),
        "labels": pa.list_(pa.string()),
        "counts": pa.list_(pa.int64()),
        "packed": pa.binary(),
    }
)
BLOCKS = pa.schema({"fingerprint": pa.int64(), "block": pa.binary()})
SLICES = pa.schema({"slice": pa.int64(), "counts": pa.binary()})

# Stands where a slice's number would, for the fingerprint of the baskets that were counted.
FINGERPRINT = -1


def one_thread() -> _core.Job:
    """Spark runs a task on each core already."""
    return _core.Job({"threads": 1}, None)


def read_baskets(chunks: Iterable[pa.Array], verbatim: bool = False) -> tallyset.Dataset:
    column = _core.ArrowColumn.join(
        [arrow_column(protect(chunk) if verbatim else chunk) for chunk in chunks]
    )
    table = of_cells(["items"], [column], len(column))
    native = _core.read_columns(table, {"layout": "baskets"}, None, one_thread())
    return tallyset.Dataset(Opened(native))


def _check_version(driver_version: str) -> None:
    if driver_version != tallyset.__version__:
        raise tallyset.UsageError(
            f"the driver has tallyset {driver_version} and an executor {tallyset.__version__}; "
            "install the same version on both"
        )


def encode_parts(driver_version: str, verbatim: bool, batches: Batches) -> Batches:
    _check_version(driver_version)
    for run in _runs(batches):
        part = _core.pack_part(read_baskets(run, verbatim)._native, one_thread())
        yield pa.RecordBatch.from_pylist([part], PARTS)


def _runs(batches: Batches) -> Iterator[list[pa.Array]]:
    run, entries = [], 0
    for batch in batches:
        run.append(batch["items"])
        entries += len(batch) + len(run[-1].flatten())
        if entries >= BLOCK_ENTRIES:
            yield run
            run, entries = [], 0
    if entries:
        yield run


def gather(
    gatherer: _core.Gatherer, part: dict[str, pa.Scalar], labels: pa.Array, min_size: int
) -> None:
    """Adds a part's baskets, with each item numbered by its place in `labels` or left out."""
    places = pc.index_in(part["labels"].values, value_set=labels)
    numbers = places.cast(pa.uint32()).fill_null(_core.NO_ITEM).to_numpy().tobytes()
    gatherer.add(part["packed"].as_py(), numbers, min_size, one_thread())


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
