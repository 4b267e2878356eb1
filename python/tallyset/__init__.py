"""Lossless summaries of frequent itemsets, exact Boolean counts, dependences and rules.

Each command is a function of the same name. Its source is a path, baskets, a data frame, a matrix,
a Dataset or an Index:

    data = tallyset.read(orders, id="invoice", item="product")
    tallyset.mine(data, min_support=0.01, kind="closed").to_pandas()
    tallyset.index(data, min_count=20).query("milk & !bread")
    tallyset.rules(data, min_count=20, then=["milk"])
"""

from tallyset._answers import Answer, Answers, Explanation, Table
from tallyset._basket_ids import basket_ids
from tallyset._commands import (
    bundles,
    dependence,
    explain,
    index,
    info,
    mine,
    query,
    recommend,
    report,
    rules,
    sizes,
    table,
)
from tallyset._core import __version__
from tallyset._errors import DataError, DataWarning, Error, LimitError, UsageError
from tallyset._keywords import Options, ReadOptions
from tallyset._options import JobOptions
from tallyset._recommender import HitRates, Recommendations, Recommender, Suggestion
from tallyset._records import Records
from tallyset._results import (
    Bundles,
    Dependences,
    Itemsets,
    Report,
    Rules,
    Sizes,
)
from tallyset._source import Dataset, Index, Source, open, read

__all__ = [
    "Answer",
    "Answers",
    "Bundles",
    "DataError",
    "DataWarning",
    "Dataset",
    "Dependences",
    "Error",
    "Explanation",
    "HitRates",
    "Index",
    "Itemsets",
    "JobOptions",
    "LimitError",
    "Options",
    "ReadOptions",
    "Recommendations",
    "Recommender",
    "Records",
    "Report",
    "Rules",
    "Sizes",
    "Source",
    "Suggestion",
    "Table",
    "UsageError",
    "__version__",
    "basket_ids",
    "bundles",
    "dependence",
    "explain",
    "index",
    "info",
    "mine",
    "open",
    "query",
    "read",
    "recommend",
    "report",
    "rules",
    "sizes",
    "table",
]
