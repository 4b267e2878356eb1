"""Suggestions for baskets, from a model that is built once."""

import os
from typing import Unpack

from tallyset import _core
from tallyset._job import Job
from tallyset._keywords import InputOptions, Options, RecommendKeywords
from tallyset._options import Input, check_keywords
from tallyset._results import Recommendations
from tallyset._source import load, working_on


class RecommenderOptions(RecommendKeywords, Options, total=False):
    pass


class Recommender:
    """Rules that are found once and then suggest items for any number of baskets.

    The keywords are those of `rules`. Confidence has no floor by default, and ranks the
    suggestions unless `by` names another measure.
    """

    def __init__(self, source: Input, **options: Unpack[RecommenderOptions]) -> None:
        own = {name: options.get(name) for name in RecommendKeywords.__optional_keys__}
        shared = {name: value for name, value in options.items() if name not in own}
        with working_on(source, {**own, "options": shared}) as (self._source, job):
            self._native = _core.recommender(self._source._native, own, job)

    def recommend(
        self, baskets: Input = None, *, top: int | None = 5, **options: Unpack[InputOptions]
    ) -> Recommendations:
        """The `top` best items (None for all) that each basket does not hold yet.

        `baskets` are in any form that `read` takes. A table is read as the source was. Without
        them, each frequent item is a basket of its own.
        """
        check_keywords(options, InputOptions.__optional_keys__, ["top"])
        laid_out = options.keys() & {"layout", "id", "item"}
        if (
            isinstance(baskets, str | os.PathLike)
            and not laid_out
            and self._source._native.has_data()
        ):
            # A few lines alone often leave their layout in doubt.
            options["layout"] = self._source._native.layout()
        with Job(options) as job:
            data = None if baskets is None else load(baskets, options, job, like=self._source)
            native, facts = self._native.recommend(
                None if data is None else data._native, {"top": top}, job
            )
        return Recommendations(native, {**facts, "_baskets": data})
