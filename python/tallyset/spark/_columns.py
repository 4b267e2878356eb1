"""From users' columns to baskets, and the types of their items."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import pyarrow as pa
from pyspark.sql import Column, DataFrame, functions, types
from pyspark.sql.pandas.types import from_arrow_schema

from tallyset._errors import UsageError, warn
from tallyset.spark import _verbatim
from tallyset.spark._tasks import Batches

# The items of these types are mined as text, from which Spark casts them back unchanged.
_AS_TEXT = (
    types.StringType,
    types.BooleanType,
    types.DateType,
    types.DecimalType,
    types.DoubleType,
    types.FloatType,
)


@dataclass(frozen=True)
class ItemType:
    """The type of users' items, which the engine knows as integers or as text."""

    declared: types.DataType
    verbatim: bool = False
    """Whether items are exactly Spark's: not trimmed, and with blank and null among them."""

    def __post_init__(self) -> None:
        if not self.is_integer and not isinstance(self.declared, _AS_TEXT):
            raise UsageError(
                "items must be strings, numbers, dates or Booleans, not "
                f"{self.declared.simpleString()}; cast them to string"
            )

    @property
    def is_integer(self) -> bool:
        return isinstance(self.declared, types.IntegralType)

    @property
    def arrow(self) -> pa.DataType:
        return pa.int64() if self.is_integer and not self.verbatim else pa.string()

    def to_engine(self, lists: Column) -> Column:
        return lists if self.is_integer else lists.cast("array<string>")

    def from_engine(self, lists: Column) -> Column:
        if self.verbatim:
            lists = functions.transform(lists, _verbatim.restore)
        return lists.cast(types.ArrayType(self.declared))


@dataclass(frozen=True)
class Baskets:
    """A basket a row, in the column `items`, after the group's keys `key0`, `key1`, ...

    Weighted baskets have the column `weights` too: the distinct weights on each basket's rows.
    """

    frame: DataFrame
    item_type: ItemType
    # The names of users' columns, which an index records.
    id: tuple[str, ...] = ()
    item: str | None = None
    weight: str | None = None


def names_of(columns: str | Sequence[str] | None) -> tuple[str, ...]:
    return (columns,) if isinstance(columns, str) else tuple(columns or ())


def key_names(count: int) -> list[str]:
    return [f"key{position}" for position in range(count)]


def array_item_type(frame: DataFrame, name: str, verbatim: bool) -> ItemType:
    found = _type_of(frame, name)
    if not isinstance(found, types.ArrayType):
        raise UsageError(
            f"the column {name!r} is {found.simpleString()}, not an array; split it into one, "
            "or give id= and item= if there is a row for each basket and item"
        )
    return ItemType(found.elementType, verbatim)


def select_baskets(
    frame: DataFrame,
    items_col: str | None,
    id: tuple[str, ...] = (),
    item: str | None = None,
    by: tuple[str, ...] = (),
    weight: str | None = None,
    verbatim: bool = False,
) -> Baskets:
    """The baskets of an array column, less the null ones, or those of the long form."""
    if not isinstance(frame, DataFrame):
        raise UsageError(
            f"tallyset.spark takes a Spark DataFrame, not {type(frame).__name__}; "
            "the functions of tallyset itself take data in memory"
        )
    keys = [frame[name].alias(key) for name, key in zip(by, key_names(len(by)), strict=True)]
    weights = [] if weight is None else [_weight_column(frame, weight)]
    if not id and item is None:
        name = items_col or "items"
        item_type = array_item_type(frame, name, verbatim)
        items = item_type.to_engine(frame[name]).alias("items")
        lists = (functions.array(column).alias("weights") for column in weights)
        present = frame.where(frame[name].isNotNull()).select(*keys, items, *lists)
        return Baskets(present, item_type, weight=weight)
    if not id or item is None or items_col is not None:
        raise UsageError("give either items_col= for an array column, or both id= and item=")
    item_type = ItemType(_type_of(frame, item))
    ids = {f"id{position}": _id_column(frame, name) for position, name in enumerate(id)}
    rows = frame.select(
        *keys,
        frame[item].alias("item"),
        *(ids[name].alias(name) for name in ids),
        *(column.alias("weight") for column in weights),
    )
    if blank := rows.where(" OR ".join(f"{name} IS NULL" for name in ids)).count():
        warn(f"rows with a blank id ({', '.join(id)}) left out: {blank:,}")
    items = item_type.to_engine(functions.collect_list("item")).alias("items")
    lists = (functions.collect_set("weight").alias("weights") for _ in weights)
    grouped = rows.dropna(subset=list(ids)).groupBy(*key_names(len(by)), *ids).agg(items, *lists)
    return Baskets(grouped.drop(*ids), item_type, id, item, weight)


def _weight_column(frame: DataFrame, name: str) -> Column:
    """As text, which the executors judge as one machine judges a file."""
    found = _type_of(frame, name)
    if not isinstance(found, types.NumericType | types.StringType):
        raise UsageError(f"the weight column {name!r} is {found.simpleString()}, not a number")
    return functions.coalesce(frame[name].cast("string"), functions.lit(""))


def _id_column(frame: DataFrame, name: str) -> Column:
    """As on one machine, text is trimmed, and blank text and NaN are no id."""
    found = _type_of(frame, name)
    if isinstance(found, types.StringType):
        trimmed = functions.btrim(frame[name], functions.lit(_verbatim.SPACES))
        return functions.nullif(trimmed, functions.lit(""))
    if isinstance(found, types.DoubleType | types.FloatType):
        return functions.nanvl(frame[name], functions.lit(None))
    return frame[name]


def _type_of(frame: DataFrame, name: str) -> types.DataType:
    return frame.select(name).schema[0].dataType


def map_batches(
    frame: DataFrame, task: Callable[[Batches], Batches], schema: pa.Schema
) -> DataFrame:
    return frame.mapInArrow(lambda batches: task(batches), from_arrow_schema(schema))
