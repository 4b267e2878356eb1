"""Every command through the command line, Python and C++, on a small file and a large one."""

import json
import subprocess
from collections.abc import Callable
from pathlib import Path

from bench.compare import scaling_cells
from bench.harness import Bench
from bench.inputs import generated_input

# The file and the least count.
INPUTS = [("quest-100", 3), ("quest-1m", 500)]
# The same as in bench/cpp/library_jobs.cpp.
FORMULA = "0 & !1 | 2"
ITEMS = ["0", "1", "2"]


def run(bench: Bench) -> None:
    table = bench.table(
        "Every command, in milliseconds on one thread",
        "The command is a whole process that reads the file, so its floor is `info`. Python and "
        "C++ start from a data set that is read and has been used before, and end with the "
        "result in memory.",
    )
    for data, count in INPUTS:
        path, baskets = generated_input(bench, data), generated_input(bench, "quest-1000")
        commands = _command_lines(bench, count, baskets)
        names = [name for name in commands if bench.wanted(f"{name} {data}")]
        if not names:
            continue
        floor = bench.seconds(bench.time_tallyset("info", path))
        table.add({"case": f"info {data}", "command": 1000 * floor})
        calls = _python_calls(path, count, baskets)
        library = _library_milliseconds(bench, names, path, count, baskets)
        for name in names:
            arguments = [name, str(path), *commands[name]]
            timing = bench.time_tallyset(*arguments)
            table.add(
                {
                    "case": f"{name} {data}",
                    "command": 1000 * bench.seconds(timing),
                    "over floor": bench.seconds(timing) / floor,
                    "MB": timing.peak_mb,
                    "Python": 1000 * bench.seconds(bench.time_call(calls[name])),
                    "C++": library[name],
                    **scaling_cells(bench, arguments, timing),
                }
            )


def _command_lines(bench: Bench, count: int, baskets: Path) -> dict[str, list[str]]:
    threshold = ["-c", str(count)]
    return {
        "mine": threshold,
        "index": [*threshold, "-o", str(bench.scratch / "commands.tally")],
        "query": [FORMULA],
        "table": ITEMS,
        "explain": ITEMS,
        "dependence": threshold,
        "bundles": threshold,
        "rules": threshold,
        "recommend": [*threshold, "--baskets", str(baskets)],
        "sizes": threshold,
        "report": [*threshold, "-o", str(bench.scratch / "commands.html")],
    }


def _python_calls(path: Path, count: int, baskets: Path) -> dict[str, Callable[[], object]]:
    import tallyset as ts

    data, asked = ts.read(path), ts.read(baskets)
    return {
        "mine": lambda: ts.mine(data, min_count=count, threads=1),
        "index": lambda: ts.index(data, min_count=count, threads=1),
        "query": lambda: ts.query(data, FORMULA, threads=1),
        "table": lambda: ts.table(data, ITEMS, threads=1),
        "explain": lambda: ts.explain(data, ITEMS, threads=1),
        "dependence": lambda: ts.dependence(data, min_count=count, threads=1),
        "bundles": lambda: ts.bundles(data, min_count=count, threads=1),
        "rules": lambda: ts.rules(data, min_count=count, threads=1),
        "recommend": lambda: ts.recommend(data, asked, min_count=count, threads=1),
        "sizes": lambda: ts.sizes(data, min_count=count, threads=1),
        "report": lambda: ts.report(data, min_count=count, threads=1),
    }


def _library_milliseconds(
    bench: Bench, names: list[str], path: Path, count: int, baskets: Path
) -> dict[str, float]:
    options = [f"--benchmark_filter={'|'.join(names)}", "--benchmark_min_time=0.2"]
    output = subprocess.check_output(
        [
            bench.program("library_jobs"),
            path,
            str(count),
            baskets,
            "--benchmark_format=json",
            *options,
        ]
    )
    clock = "cpu_time" if bench.clock == "cpu" else "real_time"
    return {job["name"]: job[clock] / 1e6 for job in json.loads(output)["benchmarks"]}
