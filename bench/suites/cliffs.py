"""Small requests on data of extreme shapes, where a plain search would take gigabytes."""

import json
from pathlib import Path

import numpy as np

from bench.harness import Bench
from bench.inputs import generated_input

MOST_SECONDS = 30


def write_wide_table(path: Path) -> None:
    header = ",".join(f"g{column}" for column in range(20_000))
    cells = np.random.default_rng(1).normal(size=(60, 20_000))
    np.savetxt(path, cells, fmt="%.3f", delimiter=",", header=header, comments="")


def write_huge_baskets(path: Path) -> None:
    """Two equal baskets of 100,000 items, and a small one that keeps them from being all."""
    basket = " ".join(map(str, range(100_000)))
    path.write_text(f"{basket}\n{basket}\n1 2 100000\n", encoding="utf-8")


def time_mining(bench: Bench, wide: Path, huge: Path) -> None:
    sparse = generated_input(bench, "quest-100k")
    cases: dict[str, list[str | Path]] = {
        "60 rows by 20,000 numeric columns": [wide, "--layout", "table"],
        "two equal baskets of 100,000 items": [huge],
        "the same, closed": [huge, "--kind", "closed", "-c", "2"],
        "a size past the bound": [sparse, "--min-size", "18"],
        "ndi with a rare item": [sparse, "--with", "900", "-c", "5"],
    }
    if retail := bench.data("retail.dat"):
        cases["retail, a size past the bound"] = [retail, "--min-size", "18"]
    table = bench.table("Extreme shapes", "Each is `mine`, with its defaults unless stated.")
    for name in filter(bench.wanted, cases):
        timing = bench.time_tallyset("mine", *cases[name])
        table.add({"case": name, "seconds": bench.seconds(timing), "MB": timing.peak_mb})


def time_commands(
    bench: Bench, name: str, data: list[str | Path], items: list[str], min_count: int
) -> None:
    """`items` are two labels of the data, and `min_count` is for `index`, which needs one."""
    commands: dict[str, list[str | Path]] = {
        "info": [],
        "index": ["-c", str(min_count), "-o", bench.scratch / "cliff.tally"],
        "dependence": [],
        "bundles": [],
        "rules": [],
        "recommend": [],
        "sizes": ["--show", "representations"],
        "report": ["-o", bench.scratch / "cliff.html"],
        "query": [" & ".join(f'"{item}"' for item in items)],
        "table": [*items],
        "explain": [*items],
    }
    table = bench.table(
        f"Every command on {name}", f"Only `index` is given a threshold, {min_count}."
    )
    for command, arguments in commands.items():
        if not bench.wanted(f"{command} {name}"):
            continue
        timing = bench.time_tallyset(command, *data, *arguments)
        table.add({"command": command, "seconds": bench.seconds(timing), "MB": timing.peak_mb})
        bench.check(bench.seconds(timing) < MOST_SECONDS, f"{command} on {name} took too long")


def run(bench: Bench) -> None:
    wide = bench.generated("wide-table.csv", write_wide_table)
    huge = bench.generated("huge-baskets.dat", write_huge_baskets)
    time_mining(bench, wide, huge)
    table: list[str | Path] = [wide, "--layout", "table"]
    commonest = bench.output("mine", *table, "--max-size", 1, "--top", 2, "--format", "jsonl")
    items = [json.loads(line)["items"][0] for line in commonest.splitlines()]
    time_commands(bench, "the wide table", table, items, 12)
    time_commands(bench, "the huge baskets", [huge], ["1", "99999"], 3)
