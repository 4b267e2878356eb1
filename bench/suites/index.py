"""The index: its size, the basket store, the time of formulas, and regenerating sets."""

import lzma
import subprocess
from functools import partial
from pathlib import Path

from bench.compare import beside_floor, compare, mine_arguments
from bench.harness import Bench
from bench.inputs import generated_input
from bench.suites.mining import cases
from bench.timing import Arguments

REPRESENTATIONS = {
    "non-derivable": "--kind ndi",
    "generalized disjunction-free": "--kind free --depth all",
    "generalized disjunction-free generators": "--kind free --depth all --border generators",
    "disjunction-free": "--kind free --depth 2",
    "disjunction-free generators": "--kind free --depth 2 --border generators",
    "free": "--kind free --border infrequent",
    "closed": "--kind closed",
    "frequent": "--kind frequent",
}
FORMULAS = 20_000

# Each is a public file with its least count, and the generated one that stands in for it.
FORMULA_DATA = (("covtype", 300), ("duplicated", 50_000))
LONG_DATA = (("connect", 10_000), ("table-5k", 100))
LONG_ITEMS = 25

ROUND_TRIPS = [("chess", 2000), ("mushroom", 800), ("retail", 100)]


def run(bench: Bench) -> None:
    _sizes(bench)
    _stores(bench)
    _formulas(bench)
    _long_conjunction(bench)
    _regeneration(bench)
    _round_trips(bench)


def _build(bench: Bench, data: Path, count: int, options: str = "", name: str = "index") -> Path:
    path = bench.scratch / f"{name}.tally"
    bench.output("index", data, "-c", count, *options.split(), "-o", path)
    return path


def _choose(bench: Bench, public: tuple[str, int], generated: tuple[str, int]) -> tuple[Path, int]:
    if path := bench.data(f"{public[0]}.dat"):
        return path, public[1]
    return generated_input(bench, generated[0]), generated[1]


def _sizes(bench: Bench) -> None:
    table = bench.table(
        "Building an index of the non-derivable sets",
        "The floor is listing them in FIMI format. The bytes include the labels.",
    )
    for name, job, _ in cases(bench, "ndi"):
        path = bench.scratch / "index.tally"
        building: Arguments = ["index", job.path, "-c", job.min_count, "-o", path]
        times = beside_floor(bench, building, mine_arguments(job))
        sets = int(bench.output("mine", job.path, "-c", job.min_count, "--count"))
        size = path.stat().st_size
        table.add({"case": name, "sets": sets, "bytes": size, "bytes a set": size / sets, **times})


def _compress(data: Path, path: Path) -> None:
    path.write_bytes(lzma.compress(data.read_bytes()))


def _stores(bench: Bench) -> None:
    table = bench.table(
        "The basket store", "Opening is a whole process that reads the file and does no more."
    )
    paths = {job.path for _, job, _ in cases(bench, "ndi")}
    for data in sorted(paths):
        store = bench.scratch / "store.tally"
        built = bench.time_tallyset("index", data, "--kind", "baskets", "-o", store)
        opened, read = (
            bench.seconds(bench.time_tallyset("sizes", path, "--bounds-only", "-c", 1))
            for path in (store, data)
        )
        size = store.stat().st_size
        xz = bench.generated(f"{data.name}-{data.stat().st_size}.xz", partial(_compress, data))
        table.add(
            {
                "case": data.stem,
                "bytes": size,
                "of xz": size / xz.stat().st_size,
                "build s": bench.seconds(built),
                "open, ms": 1e3 * opened,
                "read the text, ms": 1e3 * read,
            }
        )


def _formulas(bench: Bench) -> None:
    if not bench.wanted("formulas"):
        return
    data, count = _choose(bench, *FORMULA_DATA)
    paths = [
        _build(bench, data, count, options, f"representation-{number}")
        for number, options in enumerate(REPRESENTATIONS.values())
    ]
    program: list[str | Path] = [bench.program("formula_times"), data, str(FORMULAS), *paths]
    plain, on_data, *times = map(float, subprocess.check_output(program).split())
    table = bench.table(
        f"File size against query time on {data.stem} at a count of {count}",
        "Random formulas of 2 to 6 items that are frequent together, on one thread, parsing "
        "included. The plain bitmaps hold all the rows and use the library's vector kernels.",
    )
    table.add({"source": "plain bitmaps", "kB": None, "ns a formula": plain})
    table.add({"source": "the data", "kB": data.stat().st_size / 1e3, "ns a formula": on_data})
    sizes = [path.stat().st_size / 1e3 for path in paths]
    for name, size, time in zip(REPRESENTATIONS, sizes, times, strict=True):
        table.add({"source": name, "kB": size, "ns a formula": time, "speed-up": plain / time})
    with bench.plot("index-size-and-time") as figure:
        axes = figure.subplots()
        for name, size, time, mark in zip(REPRESENTATIONS, sizes, times, "osD^v<>P", strict=True):
            axes.plot(size / 1e3, time / 1e3, mark, label=name)
        axes.axhline(plain / 1e3, color="black", linewidth=0.8, label="plain bitmaps of the data")
        axes.set(xlabel="file size, MB", ylabel="microseconds a formula", title=data.stem)
        axes.set_xlim(left=0)
        axes.set_ylim(bottom=0)
        axes.spines[["top", "right"]].set_visible(False)
        figure.legend(loc="outside lower center", ncols=2, frameon=False)


def _long_conjunction(bench: Bench) -> None:
    if not bench.wanted("long conjunction"):
        return
    data, count = _choose(bench, *LONG_DATA)
    listing = bench.output("mine", data, "-c", count, "--kind", "maximal", "--format", "fimi")
    items = max((line.split()[:-1] for line in listing.splitlines()), key=len)[:LONG_ITEMS]
    formula = " & ".join(items)
    path = _build(bench, data, count)
    exact = bench.output("query", path, formula) == bench.output("query", data, formula)
    bench.check(exact, f"the index and the data disagree on {formula}")
    bench.table("A long frequent conjunction", "Whole processes; reading is `tallyset info`.").add(
        {
            "case": f"{data.stem} {count}",
            "items": len(items),
            "query on the index, ms": 1e3
            * bench.seconds(bench.time_tallyset("query", path, formula)),
            "reading the data, ms": 1e3 * bench.seconds(bench.time_tallyset("info", data)),
        }
    )


def _regeneration(bench: Bench) -> None:
    table = bench.table(
        "All frequent sets from an index of the non-derivable ones",
        "The peers mine them from the data.",
    )
    for name, job, favourite in cases(bench, "frequent"):
        path = _build(bench, job.path, job.min_count)
        arguments = ["mine", str(path), "--kind", "frequent", "--format", "fimi"]
        table.add(compare(bench, name, job, arguments, favourite))


def _round_trips(bench: Bench) -> None:
    table = bench.table("Round trips", "Each representation must list what the data lists.")
    listing = ("--kind", "frequent", "--sort", "--format", "csv")
    for name, count in ROUND_TRIPS:
        data = bench.data(f"{name}.dat")
        if data is None or not bench.wanted(case := f"round trip {name} {count}"):
            continue
        expected = bench.output("mine", data, "-c", count, *listing)
        equal = sum(
            bench.output("mine", _build(bench, data, count, options), *listing) == expected
            for options in REPRESENTATIONS.values()
        )
        bench.check(equal == len(REPRESENTATIONS), f"{case}: a representation lost or changed sets")
        table.add(
            {"case": case, "sets": expected.count("\n") - 1, "representations that agree": equal}
        )
