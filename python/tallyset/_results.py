"""What each command returns."""

import html
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any, Self, Unpack

from tallyset import _core
from tallyset._job import Job
from tallyset._keywords import InputOptions
from tallyset._options import FilePath, Input, Label, check_keywords
from tallyset._records import Records
from tallyset._source import Source, layout_of, load, load_other


def _counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


class Itemsets(Records):
    """The columns items, count and support. Each row is `(items, count)`."""

    kind: str = ""
    min_count: int | None = None
    """The threshold as a count. Like the other facts, a batch lacks it."""
    top: int | None = None
    """Set when only so many sets of highest count were asked for, or no threshold was given."""
    hint: str | None = None
    """Why nothing was found."""
    stats: dict[str, Any]
    """Figures for each level and phase."""
    _source: Source

    def _rows(self, start: int, stop: int) -> Iterable[tuple[tuple[Label, ...], int]]:
        return self._cells(("items", "count"), start, stop)

    def __iter__(self) -> Iterator[tuple[tuple[Label, ...], int]]:
        return super().__iter__()

    def to_dict(self) -> dict[frozenset[Label], int]:
        """Each set's count."""
        sets = self._native.values("items", 0, len(self), True)
        return dict(zip(sets, self["count"], strict=True))

    def features(self, data: Input = None, **options: Unpack[InputOptions]) -> Any:
        """A Boolean `scipy.sparse.csr_matrix` with a row for each basket and a column for each set.

        Args:
            data: The baskets. The default is the data that was mined. New rows of a table are
                cut into the same numeric ranges, and rows follow `Dataset.ids`.
        """
        import numpy
        import scipy.sparse

        check_keywords(options, InputOptions.__optional_keys__)
        with Job(options) as job:
            given = self._source if data is None else data
            source = load(given, options, job, self._source, "new baskets")
            starts, rows = source._native.features(self._native, job)
        entries = (numpy.ones(len(rows), dtype=bool), rows.view(numpy.uint32), starts)
        return scipy.sparse.csc_matrix(
            entries, shape=(source._native.row_count(), len(self))
        ).tocsr()


class _Findings(Records):
    min_count: int | None = None
    """The threshold as a count. Like the other facts, a batch lacks it."""
    threshold_chosen = False
    """Whether tallyset picked `min_count`, since none was given."""
    found = 0
    """How many met the request, before `top`."""
    stats: dict[str, Any]
    checked: dict[str, int] | None = None
    """After a check: the other `baskets`, and the findings that `held`, `failed` or are `open`."""
    check_summary = ""
    """The same in words."""
    _source: Source

    def check(self, source: Input, **options: Unpack[InputOptions]) -> Self:
        """A copy with the check_ columns, which measure each finding again on other baskets.

        Args:
            source: Data in any form, which is read as the first was, or an index.
        """
        check_keywords(options, InputOptions.__optional_keys__)
        by_entropy = getattr(self, "test", None) == "entropy"
        with Job(options) as job:
            other = load_other(source, options, job, self._source, layout_of(self._source))
            self._source._native.require_same_bins(other._native)
            native, checked, text = _core.check_records(
                self._native, self._source.baskets, by_entropy, other._native, job
            )
        found = self._found.removesuffix(f"; {self.check_summary}")
        summary = f"{found}; {text}" if found else text
        own = {"checked": checked, "check_summary": text, "_found": summary}
        return type(self)(native, {**vars(self), "_native": native, **own})


class Rules(_Findings):
    """The columns if, then, if_not and then_not, and the measures."""

    min_confidence: float
    prune: str
    found_all: bool
    """False when the search skipped the rules outside the top, which `found` then leaves out."""
    hint: str | None = None
    """Why nothing was found."""


class Bundles(_Findings):
    """Groups of items that belong together, best first."""

    tested: int
    """The frequent pairs."""
    linked: int
    """Those of them that go together."""
    explained_by_size: int
    """The further pairs that chance="independent" would link."""


class Dependences(_Findings):
    """Dependent sets, strongest first."""

    tested: int
    explained_by_size: int
    """The further sets that chance="independent" would list."""


class Sizes(Records):
    """A row for each depth: the most items that a free set and a stored set can have."""

    baskets: int
    min_count: int
    threshold_chosen: bool
    representations: Records
    """How many sets each representation of the source has."""
    levels: Records
    """The free sets of each size, and the Kruskal-Katona bounds on later candidates."""
    chances: Records
    """Bounds on the chance that so many independent items are free."""


@dataclass(frozen=True)
class Report:
    """One self-contained page. A notebook shows it inline."""

    html: str = field(repr=False)
    min_count: int
    threshold_chosen: bool
    bundles: int
    dependences: int
    rules: int
    _source: Source = field(repr=False, compare=False)

    def save(self, path: FilePath) -> None:
        """Writes the page. A failure leaves what was at `path` intact."""
        _core.save_text(self.html, self._source._output_path(path))

    def _repr_html_(self) -> str:
        # The frame keeps the page's styles and script apart from the notebook's.
        return (
            '<iframe title="tallyset report" sandbox="allow-scripts allow-downloads" '
            f'style="width:100%;height:48rem;border:0" srcdoc="{html.escape(self.html)}"></iframe>'
        )
