"""Small requests on data of extreme shapes, where a plain search would take gigabytes."""

from pathlib import Path

import numpy as np

from bench.harness import Bench
from bench.inputs import generated_input


def write_wide_table(path: Path) -> None:
    header = ",".join(f"g{column}" for column in range(20_000))
    cells = np.random.default_rng(1).normal(size=(60, 20_000))
    np.savetxt(path, cells, fmt="%.3f", delimiter=",", header=header, comments="")


def write_huge_baskets(path: Path) -> None:
    """Two equal baskets of 100,000 items, and a small one that keeps them from being all."""
    basket = " ".join(map(str, range(100_000)))
    path.write_text(f"{basket}\n{basket}\n1 2 100000\n", encoding="utf-8")


def run(bench: Bench) -> None:
    wide = bench.generated("wide-table.csv", write_wide_table)
    huge = bench.generated("huge-baskets.dat", write_huge_baskets)
    sparse = generated_input(bench, "quest-100k")
    cases: dict[str, list[str | Path]] = {
        "60 rows by 20,000 numeric columns": [wide, "--layout", "table"],
        "two equal baskets of 100,000 items": [huge],
        "the same, closed": [huge, "--kind", "closed", "-c", "2"],
        "a size past the bound": [sparse, "--min-size", "18"],
        "ndi with a rare item": [sparse, "--with", "900", "-c", "5"],
    }
    table = bench.table("Extreme shapes", "Each is `mine`, with its defaults unless stated.")
    for name in filter(bench.wanted, cases):
        timing = bench.time_tallyset("mine", *cases[name])
        table.add({"case": name, "seconds": bench.seconds(timing), "MB": timing.peak_mb})
