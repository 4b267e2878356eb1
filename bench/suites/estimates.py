"""How good an index's open answers are, beside a linear programme, a row sample and sketches."""

import csv
import functools
import json
import random
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np

from bench.harness import Bench
from bench.inputs import generated_input

# A label, or an operator with its operands.
Formula: TypeAlias = str | tuple[Any, ...]

PUBLIC = {
    "groceries.csv": 50,
    "retail.dat": 89,
    "BMS-WebView-1.dat": 60,
    "online_retail.csv": 259,
    "mushroom.dat": 813,
}
PLOTTED = ("groceries.csv", "online_retail.csv", "mushroom.dat", "quest-100k.dat")
COMMON_ITEMS = 50
FORMULAS = 1400
PROGRAMMES = 210


@dataclass
class Case:
    path: Path
    min_count: int

    @property
    def arguments(self) -> list[str | Path]:
        is_long = self.path.name == "online_retail.csv"
        return [self.path, *(["--id", "InvoiceNo", "--item", "StockCode"] if is_long else [])]

    @functools.cached_property
    def baskets(self) -> list[set[str]]:
        with self.path.open(encoding="utf-8", errors="replace", newline="") as file:
            if self.path.suffix == ".dat":
                return [set(line.split()) for line in file if line.strip()]
            if self.path.name != "online_retail.csv":
                return [{cell.strip() for cell in row if cell} for row in csv.reader(file)]
            orders = defaultdict(set)
            for row in csv.DictReader(file):
                orders[row["InvoiceNo"]].add(row["StockCode"].strip())
            return list(orders.values())

    @functools.cached_property
    def columns(self) -> dict[str, np.ndarray]:
        """Which baskets hold each of the commonest items."""
        counts = Counter(chain.from_iterable(self.baskets))
        common = sorted(counts, key=lambda item: (-counts[item], item))[:COMMON_ITEMS]
        return {item: np.array([item in basket for basket in self.baskets]) for item in common}

    def formulas(self, count: int, operators: Sequence[str]) -> list[Formula]:
        """Of 2 to 8 common items. Each takes its operators from one of the strings in turn."""
        chance = random.Random(1)

        def tree(items: list[str], choice: str) -> Formula:
            if len(items) == 1:
                return ("!", items[0]) if "!" in choice and chance.random() < 0.3 else items[0]
            cut = chance.randrange(1, len(items))
            operator = chance.choice(choice.strip("!"))
            return operator, tree(items[:cut], choice), tree(items[cut:], choice)

        return [
            tree(chance.sample(list(self.columns), 2 + at % 7), operators[at % len(operators)])
            for at in range(count)
        ]


def fold(formula: Formula, item: Callable[[str], Any], operators: dict[str, Any]) -> Any:
    if isinstance(formula, str):
        return item(formula)
    return operators[formula[0]](*(fold(part, item, operators) for part in formula[1:]))


ON_ARRAYS = {"!": np.logical_not, "&": np.logical_and, "|": np.logical_or}
AS_TEXT = {"!": "!{}".format, "&": "({} & {})".format, "|": "({} | {})".format}
AS_ITEMS = {"!": list, "&": list.__add__, "|": list.__add__}


def run(bench: Bench) -> None:
    cases = [Case(path, count) for name, count in PUBLIC.items() if (path := bench.data(name))]
    cases = cases or [Case(generated_input(bench, "quest-100k"), 200)]
    cases = [case for case in cases if bench.wanted(case.path.name)]
    _intervals(bench, cases)
    _estimates(bench, cases)


def _ask(bench: Bench, case: Case, count: int, formulas: list[Formula]) -> tuple[int, list[Any]]:
    """The size of the index at `count`, and its answers."""
    index, questions = bench.scratch / "estimates.tally", bench.scratch / "formulas.txt"
    bench.output("index", *case.arguments, "-c", count, "-o", index)
    texts = (fold(formula, '"{}"'.format, AS_TEXT) for formula in formulas)
    questions.write_text("\n".join(texts), encoding="utf-8")
    lines = bench.output("query", index, "--file", questions, "--format", "jsonl").splitlines()
    return index.stat().st_size, [json.loads(line) for line in lines]


def _programme(case: Case, formula: Formula) -> tuple[int, int]:
    """The least and most that any table gives with the frequent subsets' counts, and the other
    subsets infrequent."""
    from scipy.optimize import linprog

    items = fold(formula, lambda item: [item], AS_ITEMS)
    cells = np.arange(1 << len(items))
    positions = sum(case.columns[item].astype(int) << bit for bit, item in enumerate(items))
    holds = (cells[None, :] & cells[:, None]) == cells[:, None]
    supports = holds @ np.bincount(positions, minlength=len(cells))
    known = (supports >= case.min_count) | (cells & (cells - 1) == 0)
    passes = fold(formula, lambda item: cells >> items.index(item) & 1 == 1, ON_ARRAYS)
    limits = np.full(np.count_nonzero(~known), case.min_count - 1)
    least, most = (
        sign * linprog(sign * passes, holds[~known], limits, holds[known], supports[known]).fun
        for sign in (1, -1)
    )
    return int(np.ceil(least - 1e-6)), int(np.floor(most + 1e-6))


def _intervals(bench: Bench, cases: list[Case]) -> None:
    table = bench.table(
        "Intervals beside a linear programme's",
        f"The open answers among {PROGRAMMES} random formulas of 2 to 8 of the {COMMON_ITEMS} "
        "commonest items, with AND, OR and NOT.",
    )
    for case in cases:
        formulas = case.formulas(PROGRAMMES, ["&|!"])
        ratios = []
        for formula, answer in zip(
            formulas, _ask(bench, case, case.min_count, formulas)[1], strict=True
        ):
            if width := answer["upper"] - answer["lower"]:
                least, most = _programme(case, formula)
                ratios.append(width / max(1, most - least))
        table.add(
            {
                "case": f"{case.path.stem} {case.min_count}",
                "open": len(ratios),
                "as narrow, %": 100 * np.mean(np.array(ratios) <= 1),
                "widest ratio": max(ratios),
            }
        )


def _error(estimates: Sequence[float], truths: Sequence[int]) -> float:
    ratios = np.maximum(estimates, 1) / np.maximum(truths, 1)
    return float(np.quantile(np.maximum(ratios, 1 / ratios), 0.9))


def _sample(
    bench: Bench, case: Case, rows: int, formulas: list[Formula]
) -> tuple[int, list[float]]:
    """The size of a basket store of so many random rows, and its scaled counts."""
    picked = np.random.default_rng(1).permutation(len(case.baskets))[:rows]
    data, store = bench.scratch / "sample.jsonl", bench.scratch / "sample.tally"
    lines = (json.dumps(sorted(case.baskets[row])) + "\n" for row in picked)
    data.write_text("".join(lines), encoding="utf-8")
    bench.output("index", data, "--kind", "baskets", "-o", store)
    columns = {item: column[picked] for item, column in case.columns.items()}
    scale = len(case.baskets) / len(picked)
    counts = [scale * fold(formula, columns.__getitem__, ON_ARRAYS).sum() for formula in formulas]
    return store.stat().st_size, counts


def _sample_of_size(bench: Bench, case: Case, size: int, formulas: list[Formula]) -> list[float]:
    rows = len(case.baskets) // 20
    for _ in range(5):
        rows = min(len(case.baskets), max(1, rows * size // _sample(bench, case, rows, [])[0]))
    return _sample(bench, case, rows, formulas)[1]


def _sketches(case: Case, log_size: int, formulas: list[Formula]) -> tuple[int, list[float]]:
    """The size of a Theta sketch for each item, and their estimates."""
    import datasketches

    sketches: dict[str, Any] = defaultdict(lambda: datasketches.update_theta_sketch(log_size))
    for row, basket in enumerate(case.baskets):
        for item in basket:
            sketches[item].update(row)

    def combine(operation: Any, *parts: Any) -> Any:
        for part in parts:
            operation.update(part)
        return operation.get_result()

    # A value is a sketch, and whether it stands for the other baskets. So negation loses
    # nothing.
    def both(left: Any, right: Any) -> Any:
        if left[1] and right[1]:
            return combine(datasketches.theta_union(log_size + 3), left[0], right[0]), True
        if left[1] or right[1]:
            kept, removed = (right, left) if left[1] else (left, right)
            return datasketches.theta_a_not_b().compute(kept[0], removed[0]), False
        return combine(datasketches.theta_intersection(), left[0], right[0]), False

    def negate(value: Any) -> Any:
        return value[0], not value[1]

    operators = {"!": negate, "&": both, "|": lambda a, b: negate(both(negate(a), negate(b)))}
    values = (
        fold(formula, lambda item: (sketches[item], False), operators) for formula in formulas
    )
    total = len(case.baskets)
    counts = [total - of.get_estimate() if other else of.get_estimate() for of, other in values]
    packed = (
        len(item) + len(of.compact().serialize(compress=True)) for item, of in sketches.items()
    )
    return sum(packed), counts


def _curves(bench: Bench, case: Case, formulas: list[Formula]) -> dict[str, list[Any]]:
    """Sizes and estimates for each method."""
    indexes = (_ask(bench, case, case.min_count * step // 4, formulas) for step in (16, 8, 4, 2, 1))
    rows = len(case.baskets)
    return {
        "index": [(size, [one["estimate"] for one in answers]) for size, answers in indexes],
        "row sample": [_sample(bench, case, rows // part, formulas) for part in (64, 16, 4, 2, 1)],
        "Theta sketches": [_sketches(case, log_size, formulas) for log_size in (5, 7, 9, 11)],
    }


def _estimates(bench: Bench, cases: list[Case]) -> None:
    table = bench.table(
        "Error of the estimates",
        f"The 90th percentile of the ratio to the truth, with counts floored at 1, over {FORMULAS} "
        f"formulas of 2 to 8 of the {COMMON_ITEMS} commonest items: a quarter are conjunctions, a "
        "quarter disjunctions, and half mix AND, OR and NOT. The sample is a basket store.",
    )
    panels = {}
    for case in cases:
        formulas = case.formulas(FORMULAS, ["&", "&|!", "|", "&|!"])
        truths = [fold(formula, case.columns.__getitem__, ON_ARRAYS).sum() for formula in formulas]
        size, answers = _ask(bench, case, case.min_count, formulas)
        sound = all(
            one["lower"]
            <= min(truth, one["estimate"])
            <= max(truth, one["estimate"])
            <= one["upper"]
            for one, truth in zip(answers, truths, strict=True)
        )
        bench.check(sound, f"{case.path.name}: a count or an estimate is outside its interval")
        table.add(
            {
                "case": f"{case.path.stem} {case.min_count}",
                "bytes": size,
                "midpoint": _error([(one["lower"] + one["upper"]) / 2 for one in answers], truths),
                "estimate": _error([one["estimate"] for one in answers], truths),
                "sample of equal bytes": _error(
                    _sample_of_size(bench, case, size, formulas), truths
                ),
            }
        )
        if case.path.name in PLOTTED:
            panels[case.path.stem] = {
                method: [(size / 1e3, _error(counts, truths)) for size, counts in points]
                for method, points in _curves(bench, case, formulas).items()
            }
    if panels:
        _plot(bench, panels)


def _plot(bench: Bench, panels: dict[str, dict[str, list[tuple[float, float]]]]) -> None:
    with bench.plot("error-and-size", width=9, height=3.6) as figure:
        row = figure.subplots(1, len(panels), squeeze=False)[0]
        for axes, (name, curves) in zip(row, panels.items(), strict=True):
            for (method, points), mark in zip(curves.items(), "os^", strict=True):
                axes.loglog(*zip(*points, strict=True), marker=mark, label=method)
            axes.set(xlabel="file size, kB", title=name.replace("_", " "))
            ticks = [
                tick for tick in (1, 1.5, 2, 3, 5, 10, 20, 50, 100) if tick < axes.get_ylim()[1]
            ]
            axes.set_yticks(ticks, map(str, ticks))
            axes.xaxis.set_major_formatter("{x:g}")
            axes.minorticks_off()
            axes.spines[["top", "right"]].set_visible(False)
        row[0].set_ylabel("ratio to the truth, 90th percentile")
        handles = row[0].get_legend_handles_labels()
        figure.legend(*handles, loc="outside lower center", ncols=3, frameon=False)
