"""Items exactly as Spark has them, for FPGrowth.

The engine trims text and takes a blank or a null for no item, while to Spark ' tea', '' and null
are items of their own. So those go through the engine in brackets: ⟦ tea⟧, ⟦⟧ and ⟦null⟧. Text
that starts with such a bracket gets them too, which keeps all items apart.
"""

import string

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyspark.sql import Column, functions

# What the readers trim from a cell.
SPACES = string.whitespace + "\u00a0\u202f\u200b\u3000\ufeff"
_OPEN, _CLOSE = "⟦", "⟧"
NULL = f"{_OPEN}null{_CLOSE}"


def _label(item: str | int | None) -> str:
    if item is None:
        return NULL
    text = str(item)
    is_plain = text and text == text.strip(SPACES) and not text.startswith(_OPEN)
    return text if is_plain else f"{_OPEN}{text}{_CLOSE}"


def protect(baskets: pa.Array) -> pa.Array:
    """On an executor: lists of items as lists of labels that the engine leaves as they are."""
    items = baskets.flatten()
    if pa.types.is_integer(items.type) and not items.null_count:
        return baskets
    coded = items.dictionary_encode(null_encoding="encode")
    labels = pa.array(map(_label, coded.dictionary.to_pylist()), pa.string())
    ends = np.cumsum(pc.list_value_length(baskets).fill_null(0).to_numpy(), dtype=np.int64)
    return pa.LargeListArray.from_arrays(
        np.append(0, ends), pa.DictionaryArray.from_arrays(coded.indices, labels)
    )


def has_protected(lists: pa.ChunkedArray) -> bool:
    return bool(pc.any(pc.starts_with(pc.list_flatten(lists), _OPEN)).as_py())


def restore(label: Column) -> Column:
    inside = label.substr(functions.lit(2), functions.length(label) - 2)
    return (
        functions.when(label == NULL, None).when(label.startswith(_OPEN), inside).otherwise(label)
    )
