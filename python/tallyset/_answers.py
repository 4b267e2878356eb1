"""What the commands that count baskets return."""

import math
from collections.abc import Iterable
from typing import NamedTuple, Self

from tallyset._errors import UsageError
from tallyset._options import Label
from tallyset._records import Records


class _Bounds(NamedTuple):
    lower: int
    upper: int


class Answer(_Bounds):
    """A count that lies from `lower` to `upper`. It unpacks and compares as that pair."""

    _estimate = math.nan

    def __new__(cls, lower: int, upper: int, estimate: float = math.nan) -> Self:
        answer = tuple.__new__(cls, (lower, upper))
        if lower != upper:
            answer._estimate = estimate
        return answer

    @property
    def exact(self) -> bool:
        return self.lower == self.upper

    @property
    def estimate(self) -> float:
        """The count to expect from all that the index knows. It equals an exact count.

        Only `query` estimates: an open answer from `explain` has NaN.
        """
        return float(self.lower) if self.exact else self._estimate

    def __int__(self) -> int:
        """The count. Raises UsageError when it is only bounded."""
        if not self.exact:
            raise UsageError(
                f"the index only bounds this count, to [{self.lower}, {self.upper}]; "
                "give data=, or take its estimate"
            )
        return self.lower


class Answers(Records):
    """The columns query, lower, upper and estimate. Each row is an Answer."""

    def _rows(self, start: int, stop: int) -> Iterable[Answer]:
        return (Answer(*row) for row in self._cells(("lower", "upper", "estimate"), start, stop))


class Table(Records):
    """A row for each cell: present, absent, count and expected.

    When an index leaves cells open, their count is NaN, and lower, upper and estimate follow. A
    statistic that it does not determine is NaN.
    """

    items: tuple[Label, ...]
    chi2: float
    df: float
    p: float
    entropy: float
    max_entropy: float
    """The support that maximises the table's entropy, given the strict subsets."""

    @property
    def summary(self) -> str:
        return (
            f"chi2 {self.chi2:.4g}, p {self.p:.4g}, entropy {self.entropy:.4g}, "
            f"maximum-entropy support {self.max_entropy:.4g}"
        )


class Explanation(Records):
    """A row for each deduction rule: depth, bound, present, absent, terms, value and tight."""

    items: tuple[Label, ...]
    count: Answer
    bounds: Answer
    """What the rules give together."""

    @property
    def summary(self) -> str:
        count = self.count.lower if self.count.exact else list(self.count)
        return f"count {count}, bounds {list(self.bounds)}"
