"""The top K with no threshold: beside the listing at the one it finds, LCM and OPUS Miner."""

import os

from bench.checksum import own_checksum
from bench.compare import Row, beside_floor, mine_arguments
from bench.harness import Bench
from bench.inputs import named_input
from bench.peers import LCM, Job

TOP = 100_000
PUBLIC = [
    ("frequent", "chess"),
    ("frequent", "accidents-10k"),
    ("frequent", "retail"),
    ("frequent", "BMS-WebView-2"),
    ("closed", "chess"),
    ("closed", "connect"),
    ("closed", "T10I4D100K"),
    ("free", "mushroom"),
    ("free", "T10I4D100K"),
    ("ndi", "connect"),
    ("ndi", "retail"),
    ("ndi", "BMS-WebView-1"),
]
GENERATED = [(kind, data) for kind in ("frequent", "closed") for data in ("table-5k", "quest-100k")]

FINDINGS = 100
FINDINGS_PUBLIC = ["mushroom", "BMS-WebView-1", "BMS-WebView-2", "T10I4D100K", "retail"]
FINDINGS_GENERATED = ["quest-100k"]


def run(bench: Bench) -> None:
    _commonest(bench)
    _findings(bench)


def _commonest(bench: Bench) -> None:
    table = bench.table(
        f"The {TOP:,} commonest sets",
        "The floor lists the sets, unsorted, at the count of the last one. LCM 5.3 finds that "
        "count with `-K` and then lists at it, and both steps are timed.",
    )
    for kind, data in PUBLIC if bench.data_folder else GENERATED:
        if not (bench.wanted(name := f"top {kind} {data}") and (path := named_input(bench, data))):
            continue
        top = ["mine", str(path), "--kind", kind, "--min-size", "1", "--format", "fimi", "--top"]
        count = int(bench.output(*top, TOP).rpartition("(")[2].strip(")\n"))
        job = Job(kind, path, count)
        # The listing has all the ties with the last set, so it is a longer top.
        listing = own_checksum(bench, mine_arguments(job))
        same = own_checksum(bench, [*top, listing.sets]) == listing
        bench.check(same, f"{name}: the top differs from the listing")
        row: Row = {"case": name, "count": count}
        row |= beside_floor(bench, [*top, TOP], mine_arguments(job))
        if kind in LCM.kinds and bench.peer(LCM.program):
            bench.check(LCM.answer(bench, job) == listing, f"{name}: LCM lists other sets")
            row |= _lcm_cells(bench, job, row)
        table.add(row)


def _lcm_cells(bench: Bench, job: Job, own: Row) -> Row:
    # One more, for the empty set.
    search = [str(bench.peer(LCM.program)), LCM.kinds[job.kind], "-K", str(TOP + 1)]
    first = bench.time_command([*search, job.path, 1], keep_output=True)
    second = bench.time_command(LCM.command(bench, job))
    if failure := first.failure or second.failure:
        return {"LCM s": failure}
    bench.check(int(first.out) == job.min_count, f"{own['case']}: LCM's count is {first.out}")
    seconds = bench.seconds(first) + bench.seconds(second)
    assert isinstance(own["s"], float)
    return {"LCM s": seconds, "speed-up": seconds / own["s"]}


def _findings(bench: Bench) -> None:
    table = bench.table(
        f"The {FINDINGS} strongest findings",
        "`dependence` beside OPUS Miner's self-sufficient sets of the highest leverage. The two "
        "answer one question by different tests, and only tallyset picks a threshold, so their "
        "lists are not compared.",
    )
    for data in FINDINGS_PUBLIC if bench.data_folder else FINDINGS_GENERATED:
        if not (bench.wanted(name := f"findings {data}") and (path := named_input(bench, data))):
            continue
        own = bench.seconds(bench.time_tallyset("dependence", path, "--top", FINDINGS))
        row: Row = {"case": name, "s": own}
        if opus := bench.peer("opus-miner"):
            timing = bench.time_command([opus, f"-k{FINDINGS}", path, os.devnull])
            row["OPUS Miner s"] = timing.failure or bench.seconds(timing)
            if not timing.failure:
                row["ratio"] = bench.seconds(timing) / own
        table.add(row)
