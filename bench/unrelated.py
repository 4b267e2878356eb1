"""Seeded baskets in which no items are related, and groups to plant in them.

Each family gives a Boolean matrix with a row for each basket. The tests use them too.
"""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

Matrix = NDArray[np.bool_]
Family = Callable[[np.random.Generator, int], Matrix]

ITEMS = 100
SWAP_ROUNDS = 30


def _popularity(mean_size: float) -> NDArray[np.float64]:
    """A few best-sellers and a long tail."""
    weights = np.arange(2, ITEMS + 2) ** -0.8
    return weights * mean_size / float(weights.sum())


def _draw(random: np.random.Generator, rates: NDArray[np.float64], mean_size: float) -> Matrix:
    chances = -np.expm1(-np.outer(rates, _popularity(mean_size)))
    return random.random(chances.shape) < chances


def independent(random: np.random.Generator, baskets: int) -> Matrix:
    return _draw(random, np.ones(baskets), 5)


def gamma_rates(random: np.random.Generator, baskets: int) -> Matrix:
    """Each shopper buys everything at a rate of their own."""
    return _draw(random, random.gamma(1.2, 1 / 1.2, baskets), 6)


def wholesale(random: np.random.Generator, baskets: int) -> Matrix:
    """From 5 to 80 orders of most of the range, among baskets of about three items."""
    rates = np.ones(baskets)
    large = random.integers(5, 81)
    rates[:large] = random.uniform(20, 60, large)
    return _draw(random, rates, 3)


def table_columns(random: np.random.Generator, baskets: int) -> Matrix:
    """Independent columns of 2 to 8 values, so that every basket has one size."""
    shares = [random.dirichlet(np.full(random.integers(2, 9), 2.0)) for _ in range(12)]
    return np.hstack([random.multinomial(1, each, baskets) for each in shares]).astype(bool)


def shuffled(random: np.random.Generator, matrix: Matrix) -> Matrix:
    """Keeps every basket's size and every item's count, by swapping items between baskets."""
    width = matrix.shape[1]
    held = matrix.flatten()
    rows, items = np.nonzero(matrix)
    claims = np.zeros(len(held), np.int32)
    for _ in range(SWAP_ROUNDS):
        pairs = random.permutation(len(rows))[: len(rows) // 2 * 2].reshape(2, -1)
        wanted = rows[pairs] * width + items[pairs[::-1]]
        # Where two swaps want one place, the last to claim it has it.
        tickets = np.arange(wanted.size, dtype=np.int32).reshape(2, -1)
        claims[wanted] = tickets
        free = ((claims[wanted] == tickets) & ~held[wanted]).all(axis=0)
        pairs = pairs[:, free]
        held[rows[pairs] * width + items[pairs]] = False
        held[wanted[:, free]] = True
        items[pairs] = items[pairs[::-1]]
    return held.reshape(matrix.shape)


def shuffled_gamma(random: np.random.Generator, baskets: int) -> Matrix:
    """Stands in for a shuffled real file where there is none."""
    return shuffled(random, plant(random, gamma_rates(random, baskets), 0.05)[0])


FAMILIES: dict[str, Family] = {
    "independent": independent,
    "gamma rates": gamma_rates,
    "wholesale": wholesale,
    "table columns": table_columns,
    "shuffled": shuffled_gamma,
}


def _few_items(random: np.random.Generator) -> NDArray[np.float64]:
    """The shares of 10 to 20 items of very unequal popularity."""
    weights = np.arange(1, random.integers(10, 21) + 1) ** -random.uniform(0.8, 2)
    return weights / float(weights.sum())


def few_items_in_turn(random: np.random.Generator, baskets: int) -> Matrix:
    """A basket's size is fixed first, and its items are then drawn one after another."""
    shares = _few_items(random)
    smallest = random.integers(2, 6)
    sizes = random.integers(smallest, smallest + random.integers(1, 6), baskets)
    waits = random.exponential(size=(baskets, len(shares))) / shares
    return waits <= np.sort(waits)[np.arange(baskets), sizes - 1][:, None]


def few_items_at_rates(random: np.random.Generator, baskets: int) -> Matrix:
    shares = _few_items(random)
    chances = -np.expm1(-np.outer(random.gamma(2, 3, baskets), shares))
    return random.random(chances.shape) < chances


# On very many baskets these show the error of the model of basket sizes, and not the noise.
FEW_ITEMS: dict[str, Family] = {
    "few items drawn in turn": few_items_in_turn,
    "few items at gamma rates": few_items_at_rates,
}


def plant(
    random: np.random.Generator, matrix: Matrix, share: float
) -> tuple[Matrix, list[frozenset[int]]]:
    """Adds six groups of new items, one of each size from 2 to 7.

    A basket takes a group with the chance `share`, and then each of its items with a chance of
    0.8. A new item is also bought alone, in about 2% of the baskets and more in large ones.
    """
    baskets, width = matrix.shape
    sizes = matrix.sum(axis=1)
    alone = np.minimum(0.5, 0.02 * sizes / sizes.mean())[:, None]
    columns, groups = [matrix], []
    for size in range(2, 8):
        takes = (random.random((baskets, 1)) < share) & (random.random((baskets, size)) < 0.8)
        columns.append(takes | (random.random((baskets, size)) < alone))
        groups.append(frozenset(range(width, width + size)))
        width += size
    return np.hstack(columns), groups
