"""Rules beside fpgrowth, Kingfisher and mlxtend, and recommendations beside a scan of rules."""

import json
import os
import subprocess
from collections.abc import Iterator
from pathlib import Path

from bench.harness import Bench
from bench.inputs import named_input
from bench.results import Cell

# A file, the least count, and the least confidence in percent.
Case = tuple[str, int, int]

RULES: list[Case] = [("chess", 1900, 50), ("T10I4D100K", 5, 50), ("retail", 5, 50)]
RULES_GENERATED: list[Case] = [("table-5k", 500, 50), ("quest-100k", 15, 50)]
# mlxtend lists heads of every size, so a million rules come from fewer sets.
MLXTEND: list[Case] = [("chess", 2480, 50), ("T10I4D100K", 28, 50)]
MLXTEND_GENERATED: list[Case] = [("table-5k", 1000, 50)]
RECOMMEND: list[Case] = [("retail", 10, 0), ("T10I4D100K", 13, 0), ("mushroom", 50, 0)]
RECOMMEND_GENERATED: list[Case] = [("quest-100k", 30, 0)]

# Kingfisher numbers its columns by the items' own numbers, so it needs a FIMI file.
BEST = [
    "mushroom",
    "covtype",
    "T10I4D100K",
    "retail",
    "BMS-WebView-1",
    "BMS-WebView-2",
    "accidents-10k",
    "chess",
]
BEST_GENERATED = ["quest-100k"]

BASKETS = 20_000
SCANNED = 500


def cases(
    bench: Bench, group: str, public: list[Case], generated: list[Case]
) -> Iterator[tuple[str, Path, int, int]]:
    for data, count, confidence in public if bench.data_folder else generated:
        if bench.wanted(name := f"{group} {data} {count}") and (path := named_input(bench, data)):
            yield name, path, count, confidence


def all_rules(path: Path, count: int, confidence: int) -> list[str | int | Path]:
    return ["rules", path, "-c", count, "--min-confidence", f"{confidence}%", "--prune", "none"]


def against_fpgrowth(bench: Bench) -> None:
    table = bench.table(
        "Rules beside fpgrowth",
        "One thread, one item on the right. Both print count, support, confidence and lift. "
        "tallyset prints every digit; fpgrowth is timed doing the same, and at its default six.",
    )
    for name, path, count, confidence in cases(bench, "rules", RULES, RULES_GENERATED):
        job = all_rules(path, count, confidence)
        rules = int(bench.output(*job, "--count"))
        ours = bench.seconds(bench.time_tallyset(*job))
        row: dict[str, Cell] = {"case": name, "rules": rules, "tallyset s": ours}
        peer = bench.peer("fpgrowth")
        for digits in (17, 6) if peer else ():
            argv = [str(peer), "-tr", "-o", "-m2", f"-s-{count}", f"-c{confidence}"]
            columns = f"-v (%a,%{digits}s,%{digits}c,%{digits}l)"
            timing = bench.time_command([*argv, columns, path, os.devnull])
            bench.check(f"[{rules} rule(s)]" in timing.err, f"{name}: fpgrowth found other rules")
            row[f"fpgrowth s, {digits} digits"] = bench.seconds(timing)
            row[f"ratio, {digits} digits"] = bench.seconds(timing) / ours
        table.add(row)


def against_kingfisher(bench: Bench) -> None:
    table = bench.table(
        "The best rules beside Kingfisher",
        "One thread, the top 100 by Fisher's p, with no threshold. Both drop a rule that is no "
        "better than a shorter one: tallyset compares confidence, and Kingfisher the p-value.",
    )
    public, generated = ([(data, 1, 0) for data in files] for files in (BEST, BEST_GENERATED))
    for name, path, _, _ in cases(bench, "best", public, generated):
        best = ["-c", "1", "--top", "100", "--by", "fisher_p", "--min-confidence", "0"]
        timing = bench.time_tallyset("rules", path, *best, "--memory-limit", "1G")
        ours = bench.seconds(timing)
        row: dict[str, Cell] = {"case": name, "tallyset s": ours, "tallyset MB": timing.peak_mb}
        if peer := bench.peer("kingfisher"):
            largest = max(map(int, path.read_text(encoding="utf-8").split()))
            options = [f"-k{largest}", "-M-100", "-q100", "-t1"]
            timing = bench.time_command([peer, "-i", path, *options, "-o", os.devnull])
            row["Kingfisher s"] = timing.failure or bench.seconds(timing)
            if not timing.failure:
                row["ratio"] = bench.seconds(timing) / ours
        table.add(row)


def time_mlxtend(bench: Bench, path: Path, count: int, confidence: int) -> tuple[int, float, float]:
    """The number of rules, and the seconds to mine the sets and to derive the rules."""
    import pandas as pd
    from mlxtend.frequent_patterns import association_rules, fpgrowth
    from mlxtend.preprocessing import TransactionEncoder

    baskets = [line.split() for line in path.read_text().splitlines() if line.strip()]
    frame = pd.DataFrame(TransactionEncoder().fit_transform(baskets))
    sets: list[pd.DataFrame] = []
    sizes: list[int] = []
    # mlxtend compares rounded shares, so both floors sit just under the exact ones.
    support, floor = (count - 0.5) / len(baskets), confidence / 100 - 1e-12
    mining = bench.time_call(lambda: sets.append(fpgrowth(frame, min_support=support)))
    deriving = bench.time_call(
        lambda: sizes.append(len(association_rules(sets[0], min_threshold=floor)))
    )
    return sizes[0], bench.seconds(mining), bench.seconds(deriving)


def against_mlxtend(bench: Bench) -> None:
    table = bench.table(
        "Rules beside mlxtend",
        "One thread, right sides of any size, mlxtend's eleven measures. tallyset reads the file "
        "and computes the columns a block at a time, then drops them or writes them as CSV. "
        "mlxtend starts from a one-hot frame and ends with a frame.",
    )
    measures = "if_support,then_support,leverage,conviction,zhang,jaccard,certainty,kulczynski"
    for name, path, count, confidence in cases(bench, "mlxtend", MLXTEND, MLXTEND_GENERATED):
        job = [*all_rules(path, count, confidence), "--max-then", "99"]
        rules = int(bench.output(*job, "--count"))
        ours = bench.seconds(bench.time_tallyset(*job, "--measures", measures))
        # --count computes every column, and only the text is spared.
        in_memory = bench.seconds(bench.time_tallyset(*job, "--measures", measures, "--count"))
        found, mining, deriving = time_mlxtend(bench, path, count, confidence)
        bench.check(found == rules, f"{name}: mlxtend found {found} rules, not {rules}")
        table.add(
            {
                "case": name,
                "rules": rules,
                "tallyset s": in_memory,
                "tallyset to CSV s": ours,
                "mlxtend sets s": mining,
                "mlxtend rules s": deriving,
                "ratio": (mining + deriving) / in_memory,
                "ratio, to CSV": (mining + deriving) / ours,
            }
        )


def against_a_scan(bench: Bench) -> None:
    table = bench.table(
        "Recommending",
        f"Five items for each of {BASKETS:,} baskets, on one thread. The index's time includes "
        f"building it. The scan, also in C++, is timed on {SCANNED} baskets and scaled.",
    )
    for name, path, count, _ in cases(bench, "recommend", RECOMMEND, RECOMMEND_GENERATED):
        argv = [bench.program("recommend_scan"), path, count, BASKETS, SCANNED]
        result = json.loads(subprocess.check_output([str(word) for word in argv]))
        bench.check(result["equal"], f"{name}: the index and the scan disagree")
        ours, scan = result["build"] + result["index"], result["scan"] * BASKETS / SCANNED
        table.add(
            {
                "case": name,
                "rules": result["rules"],
                "index s": ours,
                "scan s": scan,
                "ratio": scan / ours,
            }
        )


def run(bench: Bench) -> None:
    against_fpgrowth(bench)
    against_kingfisher(bench)
    against_a_scan(bench)
    against_mlxtend(bench)
