"""The time of `bundles` and `dependence`, and how often the test of independence errs."""

import numpy as np

from bench.harness import Bench
from bench.inputs import generated_input
from bench.suites.mining import cases

FILES: dict[str, tuple[str, ...]] = {
    "groceries.csv": (),
    "online_retail.csv": ("--id", "InvoiceNo", "--item", "Description"),
    "mushrooms.csv": ("--layout", "table"),
    "retail.dat": (),
    "BMS-WebView-2.dat": (),
}
SEEDS = 200
# The baskets, the items, each item's share and the least count.
INDEPENDENT = {"dense": (1000, 30, 0.3, 10), "sparse": (3000, 2000, 0.002, 2)}


def time_defaults(bench: Bench) -> None:
    table = bench.table("Bundles and dependence", "Seconds on one thread, with no threshold.")
    files = {name: (bench.data(name), options) for name, options in FILES.items()}
    files["quest-100k"] = (generated_input(bench, "quest-100k"), ())
    for name, (path, options) in files.items():
        if path is None or not bench.wanted(f"defaults {name}"):
            continue
        row: dict[str, str | float] = {"file": name}
        for command in ("info", "bundles", "dependence"):
            row[f"{command} s"] = bench.seconds(bench.time_tallyset(command, path, *options))
        table.add(row)


def time_entropy(bench: Bench) -> None:
    table = bench.table(
        "Entropy dependence",
        "Seconds on one thread beside the ndi run at the same threshold, both listing CSV.",
    )
    for name, job, _ in cases(bench, "ndi"):
        source = (job.path, "-c", job.min_count)
        entropy = ("dependence", *source, "--test", "entropy")
        ndi = bench.seconds(bench.time_tallyset("mine", *source))
        seconds = bench.seconds(bench.time_tallyset(*entropy))
        table.add(
            {
                "case": name,
                "found": bench.count_lines(*entropy) - 1,
                "ndi s": ndi,
                "entropy s": seconds,
                "ratio": seconds / ndi,
                "without quota s": bench.seconds(bench.time_tallyset(*entropy, "--no-quota")),
            }
        )


def count_flukes(bench: Bench) -> None:
    table = bench.table(
        "False findings", "Runs with --chance independent on independent items. The promise is 5%."
    )
    path = bench.scratch / "independent.jsonl"
    for name, (baskets, items, share, count) in INDEPENDENT.items():
        if not bench.wanted(f"independent {name}"):
            continue
        options = ("-c", count, "--chance", "independent", "--format", "jsonl")
        flukes = 0
        for seed in range(SEEDS):
            random = np.random.default_rng(seed)
            sizes = random.binomial(items, share, baskets)
            rows = (random.choice(items, size, replace=False).tolist() for size in sizes)
            path.write_text("".join(f"{row}\n" for row in rows))
            flukes += bench.count_lines("dependence", path, *options) > 0
        table.add({"items": name, "seeds": SEEDS, "with a finding": flukes})
        error = np.sqrt(SEEDS * 0.05 * 0.95)
        bench.check(flukes <= SEEDS * 0.05 + 3 * error, f"{name}: {flukes} runs had a finding")


def run(bench: Bench) -> None:
    time_defaults(bench)
    time_entropy(bench)
    count_flukes(bench)
