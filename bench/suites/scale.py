"""A hundred million baskets. It takes 2.3 GB of disk and several times that of memory."""

from bench.compare import mine_arguments
from bench.harness import Bench
from bench.inputs import generated_input
from bench.peers import Job

ON_REQUEST = True

# The patterns and the relative threshold of the growth table in the suite `shapes`.
MIN_COUNT = 20_000


def run(bench: Bench) -> None:
    table = bench.table("A hundred million baskets", f"The least count is {MIN_COUNT:,}.")
    for kind in filter(bench.wanted, ["frequent", "ndi"]):
        arguments = mine_arguments(Job(kind, generated_input(bench, "quest-100m"), MIN_COUNT))
        listing = bench.scratch / "scale.txt"
        listings = set()
        for threads in sorted({1, bench.threads}):
            timing = bench.time_tallyset(*arguments, "-o", listing, threads=threads)
            if not timing.failure:
                listings.add(text := listing.read_bytes())
                sets = text.count(b"\n")
                row = {"threads": threads, "sets": sets, "s": timing.seconds, "MB": timing.peak_mb}
                table.add({"case": kind, **row})
        bench.check(len(listings) == 1, f"{kind}: the threads disagree, or no run ended")
