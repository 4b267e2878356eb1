"""`null_values=True`: a set is measured among the rows that have a value for each of its items."""

from collections.abc import Hashable, Iterable, Sequence
from functools import reduce
from operator import and_
from typing import Any

import numpy as np
import pandas as pd

from tallyset._errors import DataError

_Items = Iterable[Hashable]


def refuse_other_values(cells: Any, allowed: str = "True, False, 0, 1") -> None:
    strays = cells[(cells != 0) & (cells != 1)]
    if len(strays):
        raise DataError(
            f"The allowed values for a DataFrame are {allowed}. Found value {strays[0]}"
        )


def _bit_columns(cells: Any) -> list[int]:
    """Each column as an integer with a bit for each row."""
    return [int.from_bytes(column.tobytes()) for column in np.packbits(cells, axis=0).T]


def _sizes(rows: Iterable[int]) -> Any:
    return np.fromiter(map(int.bit_count, rows), dtype=float)


def _ratio(above: Any, below: Any, undefined: float) -> Any:
    return np.divide(above, below, out=np.full(len(above), undefined, float), where=below != 0)


class PartialTable:
    """A one-hot frame with missing values. `items` name its columns."""

    def __init__(self, df: pd.DataFrame, items: Sequence[Hashable]) -> None:
        cells = df.to_numpy()
        known = ~pd.isna(cells)
        cells = np.where(known, cells, 0)
        refuse_other_values(cells, "True, False, 0, 1, NaN")
        present = cells == 1
        # The cells that are present, or might be.
        self.possible = present | ~known
        self._rows = len(df)
        self._present = dict(zip(items, _bit_columns(present), strict=True))
        self._known = dict(zip(items, _bit_columns(known), strict=True))

    def supports(self, sets: Sequence[_Items]) -> Any:
        """A set that is known in no row has the support 0."""
        return _ratio(_sizes(map(self._holding, sets)), _sizes(map(self._knowing, sets)), 0)

    def measures(self, bodies: Sequence[Any], heads: Sequence[Any]) -> dict[str, Any]:
        """mlxtend's measures of the rules `bodies[i] -> heads[i]`, by name."""
        sets = [body | head for body, head in zip(bodies, heads, strict=True)]
        count, known = _sizes(map(self._holding, sets)), _sizes(map(self._knowing, sets))
        both, body, head = _ratio(count, known, 0), self.supports(bodies), self.supports(heads)
        confidence = self._confidences(count, bodies, heads)
        converse = self._confidences(count, heads, bodies)
        leverage = both - body * head
        widest = np.maximum(both * (1 - body), body * (head - both))
        return {
            "antecedent support": body,
            "consequent support": head,
            "support": both,
            "confidence": confidence,
            "lift": _ratio(confidence, head, np.nan),
            "representativity": known / max(self._rows, 1),
            "leverage": leverage,
            "conviction": _ratio(1 - head, 1 - confidence, np.inf),
            "zhangs_metric": _ratio(leverage, widest, 0),
            "jaccard": _ratio(both, body + head - both, np.nan),
            "certainty": _ratio(confidence - head, 1 - head, 0),
            "kulczynski": (confidence + converse) / 2,
        }

    def _holding(self, items: _Items) -> int:
        return reduce(and_, map(self._present.__getitem__, items))

    def _knowing(self, items: _Items) -> int:
        return reduce(and_, map(self._known.__getitem__, items))

    def _confidences(self, count: Any, bodies: Sequence[_Items], heads: Sequence[_Items]) -> Any:
        """A row in which the head is not known speaks neither for a rule nor against it."""
        rows = map(and_, map(self._holding, bodies), map(self._knowing, heads))
        return _ratio(count, _sizes(rows), np.nan)
