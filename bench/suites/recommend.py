"""The quality and the speed of suggestions, beside best-sellers, cosine and EASE in NumPy."""

import csv
import json
import math
import random
import statistics
import time
from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from bench.harness import Bench
from bench.inputs import generated_input
from bench.results import Cell

Basket = list[str]

# Each file, with its id columns and its item column if it has a row for each basket and item.
PUBLIC: dict[str, tuple[str, ...]] = {
    "groceries.csv": (),
    "Groceries_dataset.csv": ("Member_number", "Date", "itemDescription"),
    "online_retail.csv": ("InvoiceNo", "StockCode"),
    "BMS-WebView-1.dat": (),
    "BMS-WebView-2.dat": (),
    "T10I4D100K.dat": (),
    "retail.dat": (),
}
TOP = 5
TRIALS = 3000
SERVED = 20_000
RIDGES = (60, 300)
# The baselines hold a matrix of items by items, so they know only the commonest.
MATRIX_ITEMS = 6000
BLOCK = 1000


def read_baskets(path: Path, columns: tuple[str, ...] = ()) -> list[Basket]:
    with path.open(encoding="latin-1", newline="") as file:
        if columns:
            orders: dict[tuple[str, ...], Basket] = {}
            for row in csv.DictReader(file):
                orders.setdefault(tuple(row[id] for id in columns[:-1]), []).append(
                    row[columns[-1]]
                )
            rows = list(orders.values())
        else:
            rows = list(csv.reader(file) if path.suffix == ".csv" else map(str.split, file))
    return [sorted({item.strip() for item in row} - {""}) for row in rows if row]


def split(baskets: list[Basket]) -> tuple[list[Basket], list[Basket], list[str]]:
    """The first 80% of the baskets, some later ones less one item, and those items."""
    chance, cut = random.Random(1), len(baskets) * 4 // 5
    later = [list(basket) for basket in baskets[cut:] if 2 <= len(basket) <= 100]
    rests = chance.sample(later, min(TRIALS, len(later)))
    return baskets[:cut], rests, [rest.pop(chance.randrange(len(rest))) for rest in rests]


def write_baskets(path: Path, baskets: list[Basket]) -> Path:
    path.write_text("".join(json.dumps(basket) + "\n" for basket in baskets), encoding="utf-8")
    return path


class Baselines:
    """Each is a matrix that says what every item adds to the score of every other."""

    def __init__(self, baskets: list[Basket]) -> None:
        counts = Counter(item for basket in baskets for item in basket)
        self.items = [item for item, _ in counts.most_common(MATRIX_ITEMS)]
        self.columns = {item: column for column, item in enumerate(self.items)}
        rows = self.matrix(baskets)
        self.pairs = (rows.T @ rows).toarray()

    def matrix(self, baskets: list[Basket]) -> Any:
        from scipy.sparse import csr_matrix

        rows = [[self.columns[item] for item in row if item in self.columns] for row in baskets]
        columns = [column for row in rows for column in row]
        entries = (np.ones(len(columns), np.float32), columns, np.cumsum([0, *map(len, rows)]))
        return csr_matrix(entries, shape=(len(rows), len(self.items)))

    def best_sellers(self) -> Any:
        return np.zeros_like(self.pairs)

    def cosine(self) -> Any:
        norms = np.sqrt(self.pairs.diagonal())
        return self.pairs / norms / norms[:, None]

    def ease(self, ridge: float) -> Any:
        inverse = np.linalg.inv(self.pairs + ridge * np.eye(len(self.items), dtype=np.float32))
        return inverse / -inverse.diagonal()

    def suggest(self, weights: Any, baskets: list[Basket]) -> list[set[str]]:
        # Ties go to the commoner item.
        ties = np.arange(len(self.items), dtype=np.float32) * np.float32(1e-12)
        best = []
        for start in range(0, len(baskets), BLOCK):
            rows = self.matrix(baskets[start : start + BLOCK])
            costs = ties - rows @ weights
            costs[rows.nonzero()] = np.inf
            best += np.argpartition(costs, TOP)[:, :TOP].tolist()
        return [{self.items[column] for column in row} for row in best]


def percent_found(suggestions: list[set[str]], hidden: list[str]) -> float:
    return 100 * sum(map(set.__contains__, suggestions, hidden)) / len(hidden)


def our_suggestions(bench: Bench, early: list[Basket], rests: list[Basket]) -> list[set[str]]:
    source = write_baskets(bench.scratch / "early.jsonl", early)
    carts = write_baskets(bench.scratch / "carts.jsonl", rests)
    suggestions: list[set[str]] = [set() for _ in rests]
    lines = bench.output("recommend", source, "--baskets", carts, "--format", "jsonl")
    for record in map(json.loads, lines.splitlines()):
        suggestions[record["basket"] - 1].add(str(record["item"]))
    return suggestions


def inputs(bench: Bench, group: str, names: list[str]) -> Iterator[tuple[str, list[Basket]]]:
    if not bench.data_folder and bench.wanted(case := f"{group} quest-100k"):
        yield case, read_baskets(generated_input(bench, "quest-100k"))
    for name in names:
        if (path := bench.data(name)) and bench.wanted(case := f"{group} {path.stem}"):
            yield case, read_baskets(path, PUBLIC[name])


def hits(bench: Bench) -> None:
    table = bench.table(
        "Hits among five suggestions",
        f"In percent. The first 80% of the baskets train. In up to {TRIALS} later ones of 2 to 100 "
        f"items, one is hidden. EASE has the better of the ridges {RIDGES[0]} and {RIDGES[1]} for "
        f"each file, and the baselines know the {MATRIX_ITEMS} commonest items.",
    )
    rows: list[dict[str, float]] = []
    for case, baskets in inputs(bench, "hits", list(PUBLIC)):
        early, rests, hidden = split(baskets)
        peers = Baselines(early)
        makers: dict[str, list[Callable[[], Any]]] = {
            "best-sellers": [peers.best_sellers],
            "cosine": [peers.cosine],
            "EASE": [partial(peers.ease, ridge) for ridge in RIDGES],
        }
        row = {
            name: max(percent_found(peers.suggest(make(), rests), hidden) for make in variants)
            for name, variants in makers.items()
        }
        best = max(row.values())
        row["tallyset"] = percent_found(our_suggestions(bench, early, rests), hidden)
        row["share of the best"] = row["tallyset"] / best
        bench.check(row["tallyset"] >= 0.95 * best, f"{case}: under 0.95 of the best baseline")
        rows.append(row)
        table.add({"case": case, **row})
    if len(rows) > 1:
        means = {name: math.prod(row[name] for row in rows) ** (1 / len(rows)) for name in rows[0]}
        table.add({"case": "geometric mean", **means})


def microseconds_for_one(baskets: list[Basket], carts: list[Basket]) -> dict[str, Cell]:
    import tallyset

    recommender = tallyset.Recommender(baskets)
    calls: dict[str, Callable[[Basket], object]] = {
        "suggest µs": recommender.suggest,
        "recommend µs": lambda cart: recommender.recommend([cart]),
    }
    medians: dict[str, Cell] = {}
    for name, call in calls.items():
        times = []
        for cart in carts:
            start = time.perf_counter()
            call(cart)
            times.append(time.perf_counter() - start)
        medians[name] = 1e6 * statistics.median(times)
    return medians


def serve_by_ease(baskets: list[Basket], carts: list[Basket]) -> None:
    peers = Baselines(baskets)
    peers.suggest(peers.ease(RIDGES[1]), carts)


def speed(bench: Bench) -> None:
    from threadpoolctl import threadpool_limits

    table = bench.table(
        "Building a recommender and serving baskets",
        f"{SERVED:,} baskets on one thread. tallyset reads files and writes CSV, and knows every "
        f"item. EASE starts from lists and knows the {MATRIX_ITEMS} commonest. The last columns "
        "are the median times for one basket from Python.",
    )
    for case, baskets in inputs(bench, "speed", ["retail.dat"]):
        early, carts = baskets[:-SERVED], baskets[-SERVED:]
        source = write_baskets(bench.scratch / "early.jsonl", early)
        asked = write_baskets(bench.scratch / "carts.jsonl", carts)
        ours = bench.time_tallyset("recommend", source, "--baskets", asked)
        with threadpool_limits(1):
            theirs = bench.seconds(bench.time_call(partial(serve_by_ease, early, carts)))
        row: dict[str, Cell] = {"case": case, "tallyset s": bench.seconds(ours)}
        row |= {"peak MB": ours.peak_mb, "EASE s": theirs, "ratio": theirs / bench.seconds(ours)}
        table.add(row | microseconds_for_one(early, carts))
    if bench.wanted(case := "speed million-items"):
        path = generated_input(bench, "million-items")
        ours = bench.time_tallyset("recommend", path, "--check-share", "4%")
        table.add({"case": case, "tallyset s": bench.seconds(ours), "peak MB": ours.peak_mb})


def run(bench: Bench) -> None:
    hits(bench)
    speed(bench)
