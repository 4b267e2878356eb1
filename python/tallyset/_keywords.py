"""The types of the commands' keywords.

python/generate.py writes this file from the library's tables of options.
"""

from collections.abc import Iterable
from typing import Literal, TypedDict

from tallyset._options import Depth, FilePath, Input, JobOptions, Label, Labels, Share

# The read options that apply only to files of text.
FILE_OPTIONS = (
    "keep_empty",
    "separator",
    "encoding",
    "skip_lines",
    "no_header",
    "skip_bad_rows",
    "multiline",
)
# The keywords that take other data than the source, with their ids.
DATA_KEYWORDS: dict[str, str] = {"check": "check"}


class ReadOptions(TypedDict, total=False):
    """How data is read.

    layout: baskets (one a line), long (a row for each basket and item), onehot (a 0/1 column for
        each item) or table (column=value). Default: inferred where only one fits.
    id: The column that says which basket a row belongs to.
    item: The column of items, with id=.
    split: The item= cell, or without one each line, is a list with this between its items; none if
        it only looks like one.
    ignore: Take no items from it.
    where: Keep the rows that pass, such as 'Quantity>0'; also = != < <= >=, and 'Country in
        France,Spain'.
    bins: Quantile ranges for a table's many-valued numbers; 0 for none. Default: 4.
    ignore_case: Merge labels that differ only in case.
    decimal_comma: Read 2,5 as a number.
    weight: The basket counts this many times.
    value: What an item is worth: a column, or a product such as 'Quantity*UnitPrice'.
    tag: Add the item COLUMN=value for each row; a condition adds CONDITION=yes or CONDITION=no.
    name: Show each item under its most frequent name there.
    lookup: A table with a row for each item, whose columns name=, tag=, where= and value= may use.
    max_basket: Leave out the baskets of more than N items.
    keep_empty: Count a blank line as an empty basket.
    separator: A character, or comma, semicolon, tab, pipe or space. Default: inferred.
    encoding: Such as windows-1252 or utf-16. Default: UTF-8.
    skip_lines: Pass over the first N lines.
    no_header: The first row is data; the columns are called 1, 2, 3...
    skip_bad_rows: Leave out rows that have more or fewer fields than the header.
    multiline: Accept a quoted field whose lines look like rows of their own.
    check_where: Keep back the baskets in which a row passes, such as 'Date>=2024-09-01', and check
        on them.
    check_share: Keep back a random share of the baskets, such as 20%, and check on them.
    labels: The names of a matrix's columns. The default is their positions.
    sheet: A workbook's sheet, by name or from 0, or a list of them. The default is the only one
        that has data.
    """

    layout: Literal["baskets", "long", "onehot", "table"] | None
    id: Labels | None
    item: Label | None
    split: str | None
    ignore: Labels | None
    where: str | Iterable[str] | None
    bins: int | None
    ignore_case: bool
    decimal_comma: bool
    weight: Label | None
    value: str | None
    tag: Labels | None
    name: Label | None
    lookup: Input
    max_basket: int | None
    keep_empty: bool
    separator: str | None
    encoding: str | None
    skip_lines: int | None
    no_header: bool
    skip_bad_rows: bool
    multiline: bool
    check_where: str | Iterable[str] | None
    check_share: Share | None
    labels: Labels | None
    sheet: Labels | None


class InputOptions(ReadOptions, JobOptions, total=False):
    """The options for reading and for the job."""


class Options(InputOptions, total=False):
    """What every command takes.

    data: with an index as the source, the data that it was built from, which settles what the
        index only bounds.
    """

    data: Input


class BundlesKeywords(TypedDict, total=False):
    """Those of `bundles`."""

    min_count: int | None
    min_support: Share | None
    top: int | None
    by: Literal["strength", "value"] | None
    check: Input
    with_: Labels | None
    without: Labels | None
    alpha: Share | None
    chance: Literal["sizes", "independent"] | None


class DependenceKeywords(TypedDict, total=False):
    """Those of `dependence`."""

    min_count: int | None
    min_support: Share | None
    top: int | None
    by: Literal["strength", "value"] | None
    check: Input
    test: Literal["chi2", "entropy"] | None
    border: bool
    direction: Literal["together", "apart", "both"] | None
    sort: bool
    min_size: int | None
    max_size: int | None
    with_: Labels | None
    without: Labels | None
    all: bool
    chance: Literal["sizes", "independent"] | None
    alpha: Share | None
    correction: Literal["search", "none"] | None
    df: float | None
    min_dependence: Share | None
    no_quota: bool


class ExplainKeywords(TypedDict, total=False):
    """Those of `explain`."""

    depth: Depth | None


class IndexKeywords(TypedDict, total=False):
    """Those of `index`."""

    min_count: int | None
    min_support: Share | None
    max_bytes: int | str | None
    kind: Literal["ndi", "free", "closed", "maximal", "frequent", "baskets"] | None
    depth: Depth | None
    border: Literal["frequent", "infrequent", "generators", "all"] | None
    max_size: int | None
    without: Labels | None
    top: int | None
    min_size: int | None
    with_: Labels | None


class InfoKeywords(TypedDict, total=False):
    """Those of `info`."""

    top: int | None


class MineKeywords(TypedDict, total=False):
    """Those of `mine`."""

    min_count: int | None
    min_support: Share | None
    kind: Literal["ndi", "free", "closed", "maximal", "frequent"] | None
    depth: Depth | None
    border: Literal["frequent", "infrequent", "generators", "all"] | None
    top: int | None
    min_size: int | None
    max_size: int | None
    with_: Labels | None
    without: Labels | None
    by: Literal["count", "value"] | None
    sort: bool
    bounds: bool
    cells: bool


class QueryKeywords(TypedDict, total=False):
    """Those of `query`."""

    file: FilePath | None


class RecommendKeywords(TypedDict, total=False):
    """Those of `recommend`."""

    min_count: int | None
    min_support: Share | None
    min_confidence: Share | None
    min_lift: float | None
    then: Labels | None
    max_size: int | None
    without: Labels | None
    prune: Literal["redundant", "insignificant", "covered", "derivable", "none"] | None
    alpha: Share | None
    chance: Literal["sizes", "independent"] | None
    by: str | None
    measures: str | Iterable[str] | None
    then_any: Labels | None
    without_any: Labels | None
    check: Input


class ReportKeywords(TypedDict, total=False):
    """Those of `report`."""

    min_count: int | None
    min_support: Share | None
    min_confidence: Share | None
    without: Labels | None
    then_any: Labels | None
    chance: Literal["sizes", "independent"] | None
    check: Input
    title: str | None


class RulesKeywords(TypedDict, total=False):
    """Those of `rules`."""

    min_count: int | None
    min_support: Share | None
    min_confidence: Share | None
    min_lift: float | None
    then: Labels | None
    max_size: int | None
    without: Labels | None
    prune: Literal["redundant", "insignificant", "covered", "derivable", "none"] | None
    alpha: Share | None
    chance: Literal["sizes", "independent"] | None
    by: str | None
    measures: str | Iterable[str] | None
    if_: Labels | None
    with_: Labels | None
    if_any: Labels | None
    then_any: Labels | None
    without_any: Labels | None
    max_then: int | None
    min_size: int | None
    negative: bool
    max_negated: int | None
    top: int | None
    sort: bool
    check: Input


class SizesKeywords(TypedDict, total=False):
    """Those of `sizes`."""

    rows: int | None
    min_count: int | None
    min_support: Share | None
    depth: Depth | None
    independent: Share | None
    bounds_only: bool
