"""Moving Arrow data through Spark. PySpark 4 has calls for it, and 3.5 goes by rows or pandas."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import pandas as pd
import pyarrow as pa
import pyspark
from pyspark.sql import Column, DataFrame, SparkSession, functions, types
from pyspark.sql.pandas import functions as udfs
from pyspark.sql.pandas.types import from_arrow_schema, to_arrow_schema

IS_SPARK_3 = pyspark.__version__.startswith("3.")


def collect(frame: DataFrame) -> pa.Table:
    if not IS_SPARK_3:
        return frame.toArrow()
    schema = to_arrow_schema(frame.schema)
    return pa.Table.from_pylist([row.asDict() for row in frame.collect()], schema)


def distribute(spark: SparkSession, table: pa.Table) -> DataFrame:
    if not IS_SPARK_3:
        return spark.createDataFrame(table)
    rows = list(zip(*table.to_pydict().values(), strict=True))
    return spark.createDataFrame(rows, from_arrow_schema(table.schema))


def metadata_store(spark: SparkSession) -> Any:
    """What Spark ML saves and loads parameters through."""
    return spark.sparkContext if IS_SPARK_3 else spark


def map_groups(
    frame: DataFrame, keys: Sequence[str], task: Callable[[pa.Table], pa.Table], schema: pa.Schema
) -> DataFrame:
    """The keys of each group, beside each row that `task` makes of its other columns."""
    result = types.StructType([*frame.select(*keys).schema, *from_arrow_schema(schema)])

    def by_arrow(group: pa.Table) -> pa.Table:
        found = task(group.drop_columns(keys))
        repeated = group.select(keys).slice(0, 1).take(pa.repeat(0, len(found)))
        return pa.table([*repeated.columns, *found.columns], names=[*keys, *schema.names])

    if not IS_SPARK_3:
        return frame.groupBy(*keys).applyInArrow(by_arrow, result)
    others = to_arrow_schema(frame.drop(*keys).schema)

    def by_pandas(group: pd.DataFrame) -> pd.DataFrame:
        found: pd.DataFrame = task(pa.Table.from_pandas(group, others)).to_pandas()
        repeated = group[list(keys)].take([0] * len(found)).reset_index(drop=True)
        return pd.concat([repeated, found], axis="columns")

    # Beside a null, pandas would turn integers into reals.
    compact = frame.withColumn("items", functions.array_compact("items"))
    return compact.groupBy(*keys).applyInPandas(by_pandas, result)


def map_lists(lists: Column, task: Callable[[pa.Array], pa.Array]) -> Column:
    """Applies `task` to batches of lists, for each of which it makes a list of text."""

    def by_arrow(batches: Iterator[pa.Array]) -> Iterator[pa.Array]:
        return map(task, batches)

    def by_pandas(batches: Iterator[pd.Series]) -> Iterator[pd.Series]:
        return (task(pa.array(batch, pa.list_(pa.string()))).to_pandas() for batch in batches)

    # PySpark's stubs lack these forms, in which the annotations give the kind of function.
    makers: Any = udfs
    if hasattr(udfs, "arrow_udf"):  # From PySpark 4.1.
        mapped: Column = makers.arrow_udf(by_arrow, "array<string>")(lists)
    else:
        mapped = makers.pandas_udf(by_pandas, "array<string>")(lists.cast("array<string>"))
    return mapped
