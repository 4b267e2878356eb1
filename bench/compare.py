"""Sets tallyset beside the fastest peer on mining jobs, and sums up the ratios."""

import re
from collections.abc import Mapping, Sequence
from statistics import geometric_mean

from bench.checksum import own_checksum
from bench.harness import Bench
from bench.peers import Entry, Job, race
from bench.results import Cell
from bench.timing import Arguments, Timing, time_command

Row = dict[str, Cell]

# Below this, start-up and noise hide how a job scales with threads.
SCALING_SECONDS = 0.1
ONE_THREAD = re.compile(r"one thread[^\n%]*?([\d.]+)%")


def mine_arguments(job: Job, output_format: str = "fimi") -> list[str]:
    layout = [] if job.is_fimi else ["--layout", "baskets"]
    threshold = ["-c", str(job.min_count)]
    return [
        "mine",
        str(job.path),
        *layout,
        "--kind",
        job.kind,
        *threshold,
        "--format",
        output_format,
    ]


def compare(
    bench: Bench, name: str, job: Job, arguments: Sequence[str] = (), favourite: str = ""
) -> Row:
    """Times `job`, or `arguments` that list the same sets, on one thread and on several."""
    entries = race(bench, job, favourite)
    arguments = arguments or mine_arguments(job)
    own = own_checksum(bench, arguments)
    for entry in entries:
        bench.check(entry.answer in (None, own), f"{name}: {own}, but {entry.title} {entry.answer}")
    one = bench.time_tallyset(*arguments)
    row: Row = {"case": name, "sets": own.sets}
    if one.failure:
        return row
    row |= {"s": bench.seconds(one), "MB": one.peak_mb}
    if entries:
        row |= _peer_cells(bench, entries, bench.seconds(one))
    return row | scaling_cells(bench, arguments, one)


def _peer_cells(bench: Bench, entries: Sequence[Entry], seconds: float) -> Row:
    best = entries[0]
    if best.answer is None:
        return {"best peer": ", ".join(f"{e.title}: {e.timing.failure}" for e in entries)}
    return {
        "best peer": best.title,
        "peer s": bench.seconds(best.timing),
        "peer MB": best.timing.peak_mb,
        "speed-up": bench.seconds(best.timing) / seconds,
    }


def scaling_cells(bench: Bench, arguments: Arguments, one: Timing) -> Row:
    """The gain over the run on `one` thread, and the share of time with one thread at work."""
    if bench.threads == 1 or one.seconds < SCALING_SECONDS:
        return {}
    many = bench.time_tallyset(*arguments, threads=bench.threads)
    row: Row = {f"gain on {bench.threads} threads": one.seconds / many.seconds}
    if "--stats" in bench.output(arguments[0], "--help"):
        argv: Arguments = [bench.tallyset, *arguments, "--stats", "-j", bench.threads]
        stats = time_command(argv, runs=1, timeout=bench.timeout).err
        if share := ONE_THREAD.search(stats):
            row["one thread at work, %"] = float(share[1])
    return row


def beside_floor(bench: Bench, arguments: Arguments, floor: Arguments) -> Row:
    """Times a job of tallyset beside a simpler one that it cannot beat."""
    timing = bench.time_tallyset(*arguments)
    seconds, least = bench.seconds(timing), bench.seconds(bench.time_tallyset(*floor))
    row: Row = {"s": seconds, "MB": timing.peak_mb, "floor s": least, "over floor": seconds / least}
    return row | scaling_cells(bench, arguments, timing)


def summarise(bench: Bench, name: str, groups: Mapping[str, Sequence[Row]]) -> None:
    """Adds each group's mean and worst speed-up as a table, and plots every case as NAME.svg."""
    ratios = {
        group: {
            str(row["case"]): ratio
            for row in rows
            if isinstance(ratio := row.get("speed-up"), float)
        }
        for group, rows in groups.items()
    }
    ratios = {group: cases for group, cases in ratios.items() if cases}
    if not ratios:
        return
    table = bench.table("Speed-up over the best peer of each case, on one thread")
    for group, cases in ratios.items():
        worst = min(cases, key=cases.__getitem__)
        mean = geometric_mean(cases.values())
        table.add(
            {
                "job": group,
                "cases": len(cases),
                "geometric mean": mean,
                "worst": cases[worst],
                "worst case": worst,
            }
        )
    with bench.plot(name, height=1 + 0.22 * sum(map(len, ratios.values()))) as figure:
        axes = figure.subplots()
        for cases in ratios.values():
            # Bars start at 1, so a loss points left.
            bars = axes.barh(list(cases), [ratio - 1 for ratio in cases.values()], left=1)
            axes.bar_label(bars, [f"{ratio:.1f}" for ratio in cases.values()], padding=3)
        axes.axvline(1, color="black", linewidth=0.8)
        axes.set(xscale="log", xlabel="times as fast as the best peer, on one thread")
        axes.xaxis.set_major_formatter("{x:g}")
        axes.margins(x=0.1, y=0.01)
        axes.invert_yaxis()
        axes.spines[["top", "right"]].set_visible(False)
