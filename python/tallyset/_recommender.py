"""Suggestions for baskets, from a model that is built once."""

from collections.abc import Iterable
from contextlib import suppress
from typing import Any, NamedTuple, Unpack

from tallyset import _core
from tallyset._errors import DataError, UsageError
from tallyset._input import Opened
from tallyset._job import Job
from tallyset._keywords import InputOptions, Options, RecommendKeywords
from tallyset._options import Input, Label, check_keywords
from tallyset._records import Records
from tallyset._source import Source, layout_of, load_other, working_on

_PLAIN_BASKETS = (list, tuple, set, frozenset)


class RecommenderOptions(RecommendKeywords, Options, total=False):
    pass


class Suggestion(NamedTuple):
    """An item for a basket, with the rule `if_ -> item` as its reason."""

    item: Label
    score: float
    """What ranks it: the score, or else the measure of the rule."""
    if_: tuple[Label, ...]
    """Empty for a best-seller."""
    count: int  # type: ignore[assignment]
    confidence: float
    lift: float


class HitRates(Records):
    """One row, whose columns are also attributes."""

    baskets: int
    """The baskets in which an item was hidden."""
    hit_rate: float
    """The share of them whose hidden item is among the suggestions."""
    best_seller_hit_rate: float
    """The same for as many best-sellers."""
    coverage: float
    """The share of the source's items that were suggested at least once."""

    def __init__(self, native: _core.Records, text: str) -> None:
        super().__init__(native)
        vars(self).update(self[0]._asdict())
        self._found = text


class Recommendations(Records):
    """The columns basket (from 1), rank (from 1), item and if, the rule's measures, and score when
    that ranks them."""

    by: str
    """What ranks them: "score", or a measure of the rules."""
    min_count: int
    threshold_chosen: bool
    """Whether tallyset picked `min_count`, since none was given."""
    found: int
    """The number of rules that the suggestions come from."""
    unknown: tuple[Label, ...] = ()
    """The baskets' items that the source does not know. They suggest nothing."""
    checked: HitRates | None = None
    """The hit rates, if `recommend` was given both baskets and something to check on."""
    _baskets: Source | range | None
    _recommender: "Recommender"
    _top: int | None

    @property
    def basket_ids(self) -> list[Any]:
        """The id of each row's basket."""
        if self._baskets is None:
            raise UsageError("these suggestions are for single items, which the column if names")
        rows = [basket - 1 for basket in self["basket"]]
        return self._baskets._ids(rows) if isinstance(self._baskets, Source) else rows

    @property
    def summary(self) -> str:
        text = f"{len(self):,} suggestion{'s' * (len(self) != 1)} by {self.by}"
        if self.by != "score" or self.min_count > 1:
            text += f" at min count {self.min_count}"
        if self.threshold_chosen:
            text += " (chosen; set min_count or min_support)"
        if self.unknown:
            text += f"; {len(self.unknown):,} unknown item{'s' * (len(self.unknown) != 1)}"
        return f"{text}; {self.checked.summary}" if self.checked else text

    def check(self, source: Input, **options: Unpack[InputOptions]) -> HitRates:
        """See `Recommender.check`."""
        return self._recommender.check(source, top=self._top, **options)


class Recommender:
    """A model that is built once, and then suggests items for any number of baskets.

    The keywords are those of `tallyset.recommend`. It keeps none of the baskets that it learnt
    from, it pickles, and any number of threads may use it at once.
    """

    def __init__(self, source: Input, **options: Unpack[RecommenderOptions]) -> None:
        given: dict[str, Any] = dict(options)
        own = {name: given.pop(name, None) for name in RecommendKeywords.__optional_keys__}
        with working_on(source, {**own, "options": given}) as (opened, job):
            kept_back = _core.kept_back(opened._native)
            other = None if kept_back is None else Source(Opened(kept_back))
            if own["check"] is not None:
                if other is not None:
                    raise UsageError("give check=, check_where= or check_share=, and only one")
                other = load_other(own["check"], {}, job, opened, layout_of(opened))
                opened._native.require_same_bins(other._native)
            native = _core.recommender(opened._native, own, job)
        self._set_up(native, _core.read_settings(opened._native), layout_of(opened))
        self._other = other

    def _set_up(
        self, native: _core.Recommender, settings: list[tuple[str, str]], layout: str | None
    ) -> None:
        self._native = native
        self._facts = native.facts()
        self._settings = settings
        self._layout = layout

    def __getstate__(self) -> tuple[Any, ...]:
        return self._native.to_bytes(), self._settings, self._layout

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        content, settings, layout = state
        with Job({}) as job:
            self._set_up(_core.recommender_from_bytes(content, job), settings, layout)
        self._other = None

    def __repr__(self) -> str:
        return f"<Recommender: {self._facts['found']:,} rules, by {self._facts['by']}>"

    def suggest(self, basket: Iterable[Label], top: int | None = 5) -> list[Suggestion]:
        """The `top` best items (None for all) that one basket does not hold yet.

        It takes microseconds. Items that the source never saw are ignored.
        """
        if isinstance(basket, str | bytes):
            raise DataError(f"a basket is a list of items; for one item, give [{basket!r}]")
        return list(map(Suggestion._make, self._native.suggest(basket, top)))

    def recommend(
        self, baskets: Input = None, *, top: int | None = 5, **options: Unpack[InputOptions]
    ) -> Recommendations:
        """The `top` best items (None for all) that each basket does not hold yet.

        `baskets` are in any form that `read` takes. A table is read as the source was. Without
        them, each item is a basket of its own.
        """
        is_one = type(baskets) is list and len(baskets) == 1 and type(baskets[0]) in _PLAIN_BASKETS
        if is_one and not options:
            # Reading would take far longer than the answer. It is left for padding and faults.
            with suppress(DataError):
                records, unknown = self._native.recommend_one(baskets[0], top)
                return self._wrap(records, tuple(dict.fromkeys(unknown)), range(1), top)
        check_keywords(options, InputOptions.__optional_keys__, ["top"])
        with Job(options) as job:
            data = None if baskets is None else self._read(baskets, options, job, is_new=True)
            records, unknown = self._native.recommend(
                data._native if data is not None else None, top, job
            )
        return self._wrap(records, unknown, data, top)

    def check(
        self, source: Input = None, *, top: int | None = 5, **options: Unpack[InputOptions]
    ) -> HitRates:
        """How often the `top` suggestions hold one item that is hidden in each basket of `source`.

        The default is the baskets that `check`, `check_where` or `check_share` gave. A pickle does
        not hold those.
        """
        check_keywords(options, InputOptions.__optional_keys__, ["top"])
        with Job(options) as job:
            other = (
                self._other if source is None else self._read(source, options, job, is_new=False)
            )
            if other is None:
                raise UsageError("give the baskets to check the suggestions on")
            return HitRates(*self._native.check(other._native, top, job))

    def _read(self, source: Input, options: InputOptions, job: _core.Job, is_new: bool) -> Source:
        like = Source(Opened(_core.way_of_reading(self._settings, is_new)))
        other = load_other(source, options, job, like, self._layout)
        if not is_new:
            like._native.require_same_bins(other._native)
        return other

    def _wrap(
        self, records: _core.Records, unknown: object, baskets: object, top: int | None
    ) -> Recommendations:
        own = {"unknown": unknown, "_baskets": baskets, "_recommender": self, "_top": top}
        return Recommendations(records, self._facts | own)
