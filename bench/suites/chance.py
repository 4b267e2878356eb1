"""How often the default findings are false, and how weak an effect they can show.

It runs in this process, on the installed package.
"""

import csv
import itertools
from collections import Counter, defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np

import tallyset
from bench import unrelated
from bench.harness import Bench
from bench.unrelated import Matrix

RUNS = 100
BASKETS = 3000
# For the families of few items: each number of baskets, with its runs.
MANY_BASKETS = {200_000: 20, 1_000_000: 20}
COMMANDS = ("dependence", "bundles", "rules")
# Each with its runs. A large file takes seconds to shuffle.
REAL_FILES = {"groceries.csv": 100, "BMS-WebView-1.dat": 10, "online_retail.csv": 3}
# The share of the baskets that take a planted group, with its runs. The first is the promised one.
SHARES = {0.03: 100, 0.015: 10, 0.01: 10, 0.005: 10}


def findings(command: str, data: tallyset.Dataset, **options: Any) -> set[frozenset[int]]:
    """The items of each finding."""
    result = getattr(tallyset, command)(data, threads=1, **options)
    columns = ["if", "then"] if command == "rules" else ["items"]
    return {
        frozenset(itertools.chain(*sides))
        for sides in zip(*(result[name] for name in columns), strict=True)
    }


def read_matrix(path: Path) -> Matrix:
    with path.open(encoding="utf-8", errors="replace", newline="") as file:
        if path.name == "online_retail.csv":
            invoices = defaultdict(list)
            for record in csv.DictReader(file):
                invoices[record["InvoiceNo"]].append(record["StockCode"])
            rows = list(invoices.values())
        else:
            rows = list(csv.reader(file) if path.suffix == ".csv" else map(str.split, file))
    numbers = {item: at for at, item in enumerate(dict.fromkeys(itertools.chain(*rows)))}
    matrix = np.zeros((len(rows), len(numbers)), bool)
    for at, row in enumerate(rows):
        matrix[at, [numbers[item] for item in row]] = True
    return matrix


def shuffles(matrix: Matrix, runs: int) -> Iterable[Matrix]:
    """Each starts from the last, and the first is dropped, so that no trace of the file is left."""
    random = np.random.default_rng(0)
    matrix = unrelated.shuffled(random, matrix)
    for _ in range(runs):
        yield (matrix := unrelated.shuffled(random, matrix))


def draws(family: unrelated.Family, baskets: int = BASKETS, runs: int = RUNS) -> Iterable[Matrix]:
    return (family(np.random.default_rng(seed), baskets) for seed in range(runs))


def count_false_runs(bench: Bench) -> None:
    table = bench.table(
        "Findings where no items are related",
        "Runs with any finding, under the defaults. The promise is 5%. The last column is the mean "
        "number of sets that dependence lists with --chance independent.",
    )
    cases = {name: draws(family) for name, family in unrelated.FAMILIES.items()}
    for name, family in unrelated.FEW_ITEMS.items():
        for baskets, runs in MANY_BASKETS.items():
            cases[f"{name}, {baskets:,} baskets"] = draws(family, baskets, runs)
    for name, runs in REAL_FILES.items():
        if (path := bench.data(name)) and bench.wanted(f"null shuffled {name}"):
            cases[f"shuffled {name}"] = shuffles(read_matrix(path), runs)
    for name, matrices in cases.items():
        if not bench.wanted(f"null {name}"):
            continue
        runs = plain = 0
        false_runs = dict.fromkeys(COMMANDS, 0)
        for matrix in matrices:
            data = tallyset.read(matrix, threads=1)
            runs += 1
            for command in COMMANDS:
                false_runs[command] += bool(findings(command, data))
            plain += tallyset.dependence(data, chance="independent", count=True, threads=1)
        table.add({"data": name, "runs": runs, **false_runs, "independent": plain / runs})
        for command, count in false_runs.items():
            bench.check(count <= 0.05 * runs, f"{name}: {command} found something in {count} runs")


def measure_power(bench: Bench) -> None:
    table = bench.table(
        "Planted groups",
        f"Groups of 2 to 7 items in {BASKETS} baskets, each taken by the given share of them. A "
        "bundle or rule is false unless its items are all in one group. A planted rule's "
        "confidence is near the default floor. Where all other baskets have one size, a group "
        "makes a size of its own, which explains part of it.",
    )
    promised: Counter[str] = Counter()
    for (share, runs), (name, family) in itertools.product(
        SHARES.items(), unrelated.FAMILIES.items()
    ):
        if not bench.wanted(f"planted {share} {name}"):
            continue
        tally: Counter[str] = Counter()
        for seed in range(runs):
            random = np.random.default_rng(seed)
            matrix, groups = unrelated.plant(random, family(random, BASKETS), share)
            data = tallyset.read(matrix, threads=1)
            found = {command: findings(command, data) for command in COMMANDS}
            pairs = {frozenset(two) for group in groups for two in itertools.combinations(group, 2)}
            tally.update(groups=len(groups), whole=len(found["bundles"] & set(groups)))
            tally.update(pairs=len(pairs), found=len(found["dependence"] & pairs))
            tally["ruled"] += sum(any(rule <= one for rule in found["rules"]) for one in groups)
            for command in ("bundles", "rules"):
                tally[command] += any(all(not x <= one for one in groups) for x in found[command])
        table.add(
            {
                "share": share,
                "data": name,
                "runs": runs,
                "whole bundles %": 100 * tally["whole"] / tally["groups"],
                "dependent pairs %": 100 * tally["found"] / tally["pairs"],
                "groups with a rule %": 100 * tally["ruled"] / tally["groups"],
                "runs with a false bundle": tally["bundles"],
                "runs with a false rule": tally["rules"],
            }
        )
        if share == next(iter(SHARES)):
            promised.update(tally)
            for command in ("bundles", "rules"):
                bench.check(tally[command] < 0.05 * runs, f"{name}: false {command} were listed")
    bench.check(promised["whole"] >= 0.95 * promised["groups"], "planted bundles were missed")


def run(bench: Bench) -> None:
    count_false_runs(bench)
    measure_power(bench)
