"""A model's rules, applied to new baskets on the executors."""

import functools
from collections.abc import Mapping
from typing import Any

import numpy as np
import pyarrow as pa
from pyspark.sql import Column

import tallyset
from tallyset import _core
from tallyset.spark._tasks import one_thread, read_baskets
from tallyset.spark._versions import map_lists


def predictions(baskets: Column, index: tallyset.Index, rule_options: Mapping[str, Any]) -> Column:
    """For each basket, the labels that rules suggest and that it lacks, most confident first."""
    content, options = index.to_bytes(), tuple(rule_options.items())

    def predict(lists: pa.Array) -> pa.Array:
        predictor, labels = _predictor(content, options)
        known = read_baskets([pa.record_batch([lists], ["items"])], verbatim=True)
        sizes, items = predictor.predict(known._native, one_thread())
        ends = np.cumsum(np.frombuffer(sizes, np.uint32), dtype=np.int64)
        suggested = labels.take(np.frombuffer(items, np.uint32))
        return pa.ListArray.from_arrays(np.append(0, ends), suggested)

    return map_lists(baskets, predict)


@functools.lru_cache(maxsize=1)
def _predictor(
    index: bytes, rule_options: tuple[tuple[str, Any], ...]
) -> tuple[_core.Predictor, pa.Array]:
    """Spark reuses its Python workers, so each derives the rules once and not for every task."""
    source = tallyset.Index.from_bytes(index)._native
    labels = pa.array(_core.label_texts(source), pa.string())
    return _core.Predictor(source, dict(rule_options), one_thread()), labels
