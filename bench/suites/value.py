"""The top sets by value, beside dphim, which is told the value of the last one."""

import csv
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path

import numpy as np

from bench.generate import Baskets, quest, table
from bench.harness import Bench
from bench.results import Cell

TOP = 100
MINE = ("--kind", "frequent", "--min-size", 1, "--by", "value", "--top", TOP)

SHAPES: dict[str, Callable[[], Iterable[Baskets]]] = {
    "sparse": lambda: quest(100_000, items=5000, skew=0.5),
    "long baskets": lambda: quest(20_000, size=40, pattern_size=8, skew=0.7),
    "dense": lambda: table(30_000, columns=35),
}


def write_utilities(shape: str, path: Path) -> None:
    """SPMF's utility format. An item has a log-normal price, and each entry a quantity up to 5."""
    random = np.random.default_rng(1)
    prices = np.clip(random.lognormal(2.3, 1, 10_000), 1, 1000).astype(np.int64)
    with path.open("w", encoding="utf-8") as file:
        for block in SHAPES[shape]():
            values = prices[block.items] * random.integers(1, 6, len(block.items))
            cuts = block.offsets[1:-1]
            for items, row in zip(
                np.split(block.items + 1, cuts), np.split(values, cuts), strict=True
            ):
                parts = (items.tolist(), [row.sum()], row.tolist())
                file.write(":".join(" ".join(map(str, part)) for part in parts) + "\n")


def run(bench: Bench) -> None:
    results = bench.table(
        f"The top {TOP} sets by value", "dphim is told the value of the last set."
    )
    for shape in filter(bench.wanted, SHAPES):
        name = f"utility-{shape.replace(' ', '-')}.txt"
        path = bench.generated(name, partial(write_utilities, shape))
        listing = bench.output("mine", path, *MINE, "--format", "csv").splitlines()
        values = [round(float(record["value"])) for record in csv.DictReader(listing)]
        own = bench.seconds(bench.time_tallyset("mine", path, *MINE))
        row: dict[str, Cell] = {"case": shape, "tallyset s": own}
        if dphim := bench.peer("dphim"):
            out = (bench.scratch / "dphim-sets.txt").resolve()
            options = ["-a", "efim", "-s", "sp", "-t", "1", "-m", str(values[-1])]
            peer = bench.time_command([dphim, *options, "-i", path, "-o", out])
            bench.check(not peer.failure, f"dphim on {shape}: {peer.failure}")
            if not peer.failure:
                lines = out.read_text(encoding="utf-8").splitlines()
                theirs = sorted((int(line.split()[-1]) for line in lines), reverse=True)
                bench.check(theirs[:TOP] == values, f"dphim's values differ on {shape}")
                row |= {"dphim s": bench.seconds(peer), "ratio": bench.seconds(peer) / own}
        results.add(row)
