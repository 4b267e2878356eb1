"""Baskets as a one-hot array."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from tallyset import _core
from tallyset._job import Job

if TYPE_CHECKING:
    _Transformer = object
else:
    try:
        from sklearn.base import BaseEstimator, TransformerMixin

        class _Transformer(TransformerMixin, BaseEstimator):
            """Gives set_output, cloning and a place in pipelines."""

    except ImportError:
        _Transformer = object

_Baskets = Iterable[Iterable[Any]]


def _numbered(baskets: _Baskets, numbers: dict[Any, int], may_add: bool) -> tuple[Any, Any]:
    # The native functions refuse a dict, which may be a record. In mlxtend its keys are the items.
    lists = (list(basket) if isinstance(basket, dict) else basket for basket in baskets)
    with Job({}) as job:
        return _core.number_baskets(lists, numbers, may_add, job)


class TransactionEncoder(_Transformer):
    """Turns lists of items into a Boolean array with a column for each of `columns_`.

    None and NaN are padding, not items. The native functions need no such step.
    """

    columns_: list[Any]
    columns_mapping_: dict[Any, int]

    def fit(self, X: _Baskets, y: object = None) -> Self:
        """Learns the items, and sorts them."""
        self._learn(X)
        return self

    def transform(self, X: _Baskets, sparse: bool = False) -> Any:
        """A NumPy array, or a SciPy CSR matrix. An item that `fit` did not see is a KeyError."""
        if not hasattr(self, "columns_"):
            raise AttributeError(
                f"{type(self).__name__!r} object has no attribute 'columns_'; call fit first"
            )
        return self._matrix(*_numbered(X, self.columns_mapping_, False), sparse)

    def fit_transform(self, X: _Baskets, sparse: bool = False) -> Any:
        """`fit` and `transform` in one pass, so `X` may be an iterator."""
        starts, items, column_of = self._learn(X)
        # A pipeline passes its targets in this place.
        return self._matrix(starts, column_of[items], np.ndim(sparse) == 0 and bool(sparse))

    def inverse_transform(self, array: Any) -> list[list[Any]]:
        """The baskets of a one-hot array."""
        if hasattr(array, "tocsr"):
            array = (array != 0).tocsr().sorted_indices()
            rows = np.split(array.indices, array.indptr[1:])[:-1]
        else:
            rows = [np.flatnonzero(row) for row in np.asarray(array)]
        return [[self.columns_[column] for column in row.tolist()] for row in rows]

    def get_feature_names_out(self, input_features: object = None) -> Any:
        """`columns_` as an array of objects."""
        return np.fromiter(self.columns_, dtype=object, count=len(self.columns_))

    def _learn(self, baskets: _Baskets) -> tuple[Any, Any, Any]:
        """The baskets with items numbered as they first appear, and each such number's column."""
        seen: dict[Any, int] = {}
        starts, items = _numbered(baskets, seen, True)
        self.columns_ = sorted(seen, key=lambda item: (isinstance(item, str), item))
        self.columns_mapping_ = {item: column for column, item in enumerate(self.columns_)}
        return starts, items, np.array([self.columns_mapping_[item] for item in seen], np.int32)

    def _matrix(self, starts: Any, columns: Any, sparse: bool) -> Any:
        shape = (len(starts) - 1, len(self.columns_))
        if sparse:
            from scipy.sparse import csr_matrix

            matrix = csr_matrix((np.ones(len(columns), dtype=bool), columns, starts), shape=shape)
            matrix.sum_duplicates()
            return matrix
        array = np.zeros(shape, dtype=bool)
        array[np.repeat(np.arange(shape[0]), np.diff(starts)), columns] = True
        return array
