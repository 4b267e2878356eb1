"""Reading alone: an order table beside pandas and Polars, ten times its rows, and basket files."""

import importlib.util
import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np

from bench.harness import Bench
from bench.inputs import generated_input
from bench.results import Cell

COLUMNS = ("--id", "InvoiceNo", "--item", "StockCode")

# Each reads only the two columns, and times itself, so its start-up and imports are not counted.
PEERS = {
    "pandas": """
frame = pandas.read_csv(path, usecols=["InvoiceNo", "StockCode"], dtype=str)
baskets = frame.drop_duplicates().groupby("InvoiceNo", sort=False)["StockCode"].agg(list)
""",
    "polars": """
rows = polars.scan_csv(path, infer_schema=False)
baskets = rows.group_by("InvoiceNo").agg(polars.col("StockCode").unique()).collect()
""",
}
PEER_PROGRAM = """
import json, sys, time, {name}
path, times = sys.argv[1], []
for _ in range({runs}):
    wall, cpu = time.perf_counter(), time.process_time()
    exec({code!r})
    times.append((time.perf_counter() - wall, time.process_time() - cpu))
print(json.dumps([len(baskets), *map(min, zip(*times))]))
"""

PUBLIC = ["connect.dat", "covtype.dat", "retail.dat", "groceries.csv"]
GENERATED = ["quest-10", "quest-1m", "million-items", "text-labels"]


def _write_orders(path: Path) -> None:
    random = np.random.default_rng(1)
    invoices = np.sort(random.integers(500_000, 526_000, 540_000))
    codes = 20_000 + random.zipf(1.2, len(invoices)) % 4000
    with path.open("w") as file:
        file.write("InvoiceNo,StockCode,Description,Quantity,InvoiceDate,UnitPrice,Country\n")
        for invoice, code in zip(invoices.tolist(), codes.tolist(), strict=True):
            file.write(
                f'{invoice},{code}A,"LANTERN, NO {code}",6,2011-03-01 08:26:00,2.55,France\n'
            )


def _write_tenfold(orders: Path, path: Path) -> None:
    """Each copy of the rows gets invoice numbers of its own."""
    header, rows = orders.read_bytes().rstrip().split(b"\n", 1)
    with path.open("wb") as file:
        file.write(header)
        for copy in range(10):
            file.write((b"\n" + rows).replace(b"\n", b"\n%d" % copy))


def _beside_data_frames(bench: Bench, orders: Path) -> None:
    table = bench.table(
        f"{orders.name} into baskets",
        "Seconds. tallyset is a whole process; the peers are timed inside a running Python.",
    )
    baskets = json.loads(bench.output("info", orders, *COLUMNS, "--format", "jsonl"))["baskets"]
    for threads in sorted({1, bench.threads}):
        ours = bench.time_tallyset("info", orders, *COLUMNS, threads=threads)
        by_cpu = threads == 1 and bench.clock == "cpu"
        seconds = ours.cpu_seconds if by_cpu else ours.seconds
        row: dict[str, Cell] = {"threads": threads, "tallyset": seconds}
        for name, code in PEERS.items():
            if importlib.util.find_spec(name) is None:
                continue
            program = PEER_PROGRAM.format(name=name, code=code, runs=bench.runs)
            found, wall, cpu = json.loads(
                subprocess.check_output(
                    [sys.executable, "-c", program, orders],
                    env=os.environ | {"POLARS_MAX_THREADS": str(threads)},
                )
            )
            bench.check(found == baskets, f"{name} found {found} baskets, not {baskets}")
            row[name] = cpu if by_cpu else wall
            row[f"{name} / tallyset"] = (cpu if by_cpu else wall) / seconds
        table.add(row)


def _whole_table(bench: Bench, orders: Path) -> None:
    table = bench.table(
        "Values, names and a tag", "One thread, beside reading ids and items alone."
    )
    described = ("--value", "Quantity*UnitPrice", "--name", "Description", "--tag", "Country")
    plain, whole = (
        bench.seconds(bench.time_tallyset("info", orders, *COLUMNS, *more))
        for more in ((), described)
    )
    table.add({"plain": plain, "described": whole, "ratio": whole / plain})


def _growth(bench: Bench, orders: Path) -> None:
    table = bench.table("Ten times the rows", "One thread.")
    tenfold = bench.generated(f"tenfold-{orders.name}", lambda path: _write_tenfold(orders, path))
    small, large = (bench.time_tallyset("info", path, *COLUMNS) for path in (orders, tenfold))
    for name, result in (("1x", small), ("10x", large)):
        table.add(
            {
                "rows": name,
                "seconds": bench.seconds(result),
                "time ratio": bench.seconds(result) / bench.seconds(small),
                "peak MB": result.peak_mb,
                "memory ratio": (result.peak_mb or 0) / (small.peak_mb or 1),
            }
        )


def _basket_files(bench: Bench) -> None:
    table = bench.table("Basket files", "`tallyset info`, as a whole process.")
    paths = [path for name in PUBLIC if bench.wanted(name) and (path := bench.data(name))]
    paths += [generated_input(bench, name) for name in GENERATED if bench.wanted(name)]
    for path in paths:
        result = bench.time_tallyset("info", path)
        megabytes = path.stat().st_size / 1e6
        row: dict[str, Cell] = {
            "file": path.name,
            "MB": megabytes,
            "seconds": bench.seconds(result),
            "MB/s": megabytes / bench.seconds(result),
            "peak MB": result.peak_mb,
        }
        if bench.threads > 1:
            threaded = bench.time_tallyset("info", path, threads=bench.threads)
            row[f"speed-up on {bench.threads} threads"] = result.seconds / threaded.seconds
        table.add(row)


def run(bench: Bench) -> None:
    if bench.wanted("orders"):
        orders = bench.data("online_retail.csv") or bench.generated("orders.csv", _write_orders)
        _beside_data_frames(bench, orders)
        _whole_table(bench, orders)
        _growth(bench, orders)
    _basket_files(bench)
