"""The options and output formats of `mine`, each beside the best peer or a stated floor."""

from bench.compare import Row, beside_floor, compare, mine_arguments, summarise
from bench.harness import Bench
from bench.inputs import generated_input
from bench.peers import Job
from bench.suites.mining import cases

# The option, the file, the kind of set, and the least count.
AGAINST_PEERS = [
    ("--bounds", "quest-100k", "ndi", 50),
    ("--bounds", "table-5k", "ndi", 300),
    ("--sort", "quest-100k", "closed", 10),
    ("--sort", "table-5k", "frequent", 200),
]

AGAINST_PLAIN_LISTING = [("quest-100k", "frequent", 5), ("table-5k", "closed", 200)]
LISTING_OPTIONS = ["--format csv", "--format jsonl", "--format table", "--count", "--without 0"]

# Item 0 is common, and item 50 less so.
AGAINST_READING = [
    ("--with 0", "quest-1m", "closed", 50),
    ("--with 50", "quest-1m", "closed", 50),
    ("--with 50", "quest-1m", "ndi", 50),
    ("--max-size 2", "quest-1m", "frequent", 50),
]


def run(bench: Bench) -> None:
    _against_peers(bench)
    _against_plain_listing(bench)
    _csv_against_fimi(bench)
    _against_reading(bench)


def _against_peers(bench: Bench) -> None:
    table = bench.table(
        "Options beside a peer",
        "The peers have an easier job, since they do not sort. NDI and dfNDI always list bounds.",
    )
    rows: list[Row] = []
    for option, data, kind, count in AGAINST_PEERS:
        if not bench.wanted(name := f"{option} {kind} {data} {count}"):
            continue
        job = Job(kind, generated_input(bench, data), count, bounds=option == "--bounds")
        rows.append(compare(bench, name, job, [*mine_arguments(job), option]))
        table.add(rows[-1])
    summarise(bench, "options", {"options": rows})


def _against_plain_listing(bench: Bench) -> None:
    table = bench.table(
        "Options beside the plain listing", "The floor is the same job in FIMI format."
    )
    for data, kind, count in AGAINST_PLAIN_LISTING:
        for option in LISTING_OPTIONS:
            if bench.wanted(name := f"{option} {kind} {data} {count}"):
                job = Job(kind, generated_input(bench, data), count)
                flag, *values = option.split()
                arguments = (
                    mine_arguments(job, *values)
                    if flag == "--format"
                    else [*mine_arguments(job), flag, *values]
                )
                table.add({"case": name} | beside_floor(bench, arguments, mine_arguments(job)))


def _csv_against_fimi(bench: Bench) -> None:
    table = bench.table("Frequent sets as CSV", "The floor is the same job in FIMI format.")
    for name, job, _ in cases(bench, "frequent"):
        row = beside_floor(bench, mine_arguments(job, "csv"), mine_arguments(job))
        table.add({"case": name} | row)


def _against_reading(bench: Bench) -> None:
    table = bench.table("Options beside reading", "The floor is `tallyset info` on the file.")
    for option, data, kind, count in AGAINST_READING:
        if bench.wanted(name := f"{option} {kind} {data} {count}"):
            job = Job(kind, generated_input(bench, data), count)
            arguments = [*mine_arguments(job), *option.split()]
            table.add({"case": name} | beside_floor(bench, arguments, ["info", job.path]))
