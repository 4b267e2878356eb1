"""Parquet files and pyarrow datasets as tables. Only the columns that are asked for are read."""

import os
import re
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from itertools import groupby
from pathlib import Path
from typing import Any

from tallyset._core import ArrowColumn
from tallyset._errors import DataError
from tallyset._frames import Table, arrow_column, stored_index_names

# These tables keep the files of deleted and replaced rows, and a log that says which are current.
# For each: what marks its folder, and a call that gives the current rows.
_VERSIONED_TABLES = {
    "Delta Lake": ("_delta_log", "deltalake.DeltaTable({!r}).to_pyarrow_dataset()"),
    "Iceberg": ("metadata/*.metadata.json", "polars.scan_iceberg({!r})"),
    "Hudi": (".hoodie", 'spark.read.format("hudi").load({!r}).toArrow()'),
}


def is_parquet(path: str) -> bool:
    if Path(path).suffix.lower() in (".parquet", ".pq"):
        return True
    return os.path.isdir(path) and any(Path(path).rglob("*.parquet"))


def _refuse_versioned(path: str) -> None:
    """Looks in the folder, below it, and above it, since it may be a partition of a table."""
    below = (Path(folder) for folder, _, _ in os.walk(path))
    for folder in (*below, *Path(path).resolve().parents):
        for kind, (mark, call) in _VERSIONED_TABLES.items():
            if any(folder.glob(mark)):
                raise DataError(
                    f"{str(folder)!r} is a table of {kind}, whose Parquet files also hold deleted "
                    f"and replaced rows; give tallyset its current rows: {call.format(str(folder))}"
                )


@contextmanager
def _reading(subject: str) -> Iterator[None]:
    import pyarrow as pa

    try:
        yield
    except (OSError, pa.ArrowException) as error:
        raise DataError(f"cannot read {subject}: {error}") from error


def _datasets_at(path: str) -> Iterator[Any]:
    """A dataset for each run of files with the same columns and types.

    One dataset would keep only the first file's columns, and cast the others to its types.
    """
    import pyarrow as pa
    import pyarrow.dataset as ds

    found = ds.dataset(path, partitioning="hive")
    keys = list(found.partitioning.schema) if any(found.partitioning.dictionaries) else []
    # pyarrow would read the folder store=007 as the number 7.
    codes = {name for file in found.files for name in re.findall(r"([^/=]+)=0\d+(?=/)", file)}
    if codes and keys:
        keys = [key.with_type(pa.string()) if key.name in codes else key for key in keys]
        found = ds.dataset(path, partitioning=ds.partitioning(pa.schema(keys), flavor="hive"))
    for schema, files in groupby(found.get_fragments(), lambda file: file.physical_schema):
        fields = [*schema, *(key for key in keys if key.name not in schema.names)]
        yield ds.FileSystemDataset(
            list(files), pa.schema(fields, schema.metadata), found.format, found.filesystem
        )


def _joined(datasets: Sequence[Any]) -> Table:
    """Matches columns by name. One that a dataset lacks is blank there."""
    import pyarrow as pa

    sizes = [dataset.count_rows() for dataset in datasets]
    held = [set(dataset.schema.names) for dataset in datasets]
    names = list(dict.fromkeys(name for dataset in datasets for name in dataset.schema.names))
    index = {name for dataset in datasets for name in stored_index_names(dataset.schema)}
    index.update(name for name in names if name.startswith("__index_level_"))

    def column(position: int) -> ArrowColumn:
        name = names[position]
        with _reading(f"the column {name!r}"):
            parts = [
                dataset.to_table(columns=[name])
                if name in own
                else pa.table({name: pa.nulls(size)})
                for dataset, own, size in zip(datasets, held, sizes, strict=True)
            ]
        return ArrowColumn.join([arrow_column(part).fields()[0] for part in parts])

    def is_list(position: int) -> bool:
        return any(
            arrow_column(pa.chunked_array([], dataset.schema.field(names[position]).type)).is_list()
            for dataset, own in zip(datasets, held, strict=True)
            if names[position] in own
        )

    return Table(names, sum(sizes), column, is_list, index_names=index)


def of_dataset(dataset: Any) -> Table:
    with _reading("the dataset"):
        return _joined([dataset])


def of_paths(paths: Sequence[str], needed: Collection[str]) -> Table:
    """Files and folders. `needed` names, in folded case, the columns that no file may lack."""
    for folder in filter(os.path.isdir, paths):
        _refuse_versioned(folder)
    with _reading(f"{', '.join(map(repr, paths))} as Parquet"):
        datasets = [dataset for path in paths for dataset in _datasets_at(path)]
        table = _joined(datasets)
    for name in (name for name in table.names if name.casefold() in needed):
        for dataset in datasets:
            if name not in dataset.schema.names and dataset.count_rows():
                raise DataError(f"{dataset.files[0]!r} lacks the other files' column {name!r}")
    return table
