"""Runs other miners on a job and finds the fastest.

Borgelt's programs leave out the sets of items that are in every basket, and NDI misreads a repeated
item or a last line with no newline. So the suites give them no such file.
"""

import json
import math
import os
import signal
from collections.abc import Callable
from dataclasses import asdict, dataclass, replace
from pathlib import Path

from bench import timing
from bench.checksum import Checksum, checksum
from bench.harness import Bench
from bench.timing import Timing

# Some peers take memory in proportion to the square of the number of items.
MEMORY_CAP = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") // 3


@dataclass(frozen=True)
class Job:
    """Lists the non-empty sets of one kind with their counts."""

    kind: str
    path: Path
    min_count: int
    #: Whether the bounds, which the ndi peers always list, are part of the answer.
    bounds: bool = False

    @property
    def key(self) -> str:
        """Names what is saved about the job."""
        data = f"{self.path.name}-{self.path.stat().st_size}"
        return f"{self.kind}{'-bounds' * self.bounds}-{data}-{self.min_count}"

    @property
    def is_fimi(self) -> bool:
        """Otherwise the file holds labels between commas."""
        return self.path.suffix != ".csv"


@dataclass(frozen=True)
class Peer:
    title: str
    program: str
    #: The option that selects each kind it mines.
    kinds: dict[str, str]
    #: From that option and the job, all its arguments but the last, which is the file to write.
    arguments: Callable[[str, Job], list[str]]
    reads_text: bool = False

    def command(self, bench: Bench, job: Job, out: str = os.devnull) -> list[str]:
        return [str(bench.peer(self.program)), *self.arguments(self.kinds[job.kind], job), out]

    def answer(self, bench: Bench, job: Job) -> Checksum:
        """What it lists. That never changes, so one untimed run serves all later ones."""

        def write(path: Path) -> None:
            found = checksum(bench, lambda out: self.command(bench, job, out), job.bounds)
            path.write_text(json.dumps(found))

        name = f"answers/{job.key}-{self.program}.json"
        return Checksum(*json.loads(bench.generated(name, write).read_text()))


def _borgelt(option: str, job: Job) -> list[str]:
    fields = [] if job.is_fimi else ["-f,", "-b\\r"]
    return [option, f"-s-{job.min_count}", "-v (%a)", *fields, str(job.path)]


def _plain(option: str, job: Job) -> list[str]:
    return [*option.split(), str(job.path), str(job.min_count)]


def _ndi(depth: str, job: Job) -> list[str]:
    return [str(job.path), str(job.min_count), depth]


_BORGELT = {"frequent": "-ts", "closed": "-tc", "maximal": "-tm", "free": "-tg"}
LCM = Peer("LCM 5.3", "lcm53", {"frequent": "Ff", "closed": "Cf", "maximal": "Mf"}, _plain)

PEERS = [
    Peer("dfNDI", "ndi-df", {"ndi": "100"}, _ndi),
    Peer("NDI", "ndi-bf", {"ndi": "100"}, _ndi),
    Peer("eclat", "eclat", _BORGELT, _borgelt, reads_text=True),
    Peer("fpgrowth", "fpgrowth", _BORGELT, _borgelt, reads_text=True),
    LCM,
    Peer("LCM 3.0", "lcm30_all", {"frequent": ""}, _plain),
    Peer("LCM 3.0", "lcm30_closed", {"closed": ""}, _plain),
    Peer("FPmax", "gz-fpmax", {"maximal": ""}, _plain),
]


@dataclass(frozen=True)
class Entry:
    """A peer's run. One that failed or was stopped has no `answer`."""

    title: str
    timing: Timing
    answer: Checksum | None


def race(bench: Bench, job: Job, favourite: str = "") -> list[Entry]:
    """Runs the peers at hand that do the job, and returns them with the winner first.

    A peer is stopped once it has clearly lost, so starting with the likely winner saves time:
    that of an earlier run, else the one titled `favourite`.
    """
    record = bench.scratch / "races" / f"{job.key}.json"
    saved = _load(record)
    if saved and bench.peer_choice == "saved":
        return saved
    favourite = saved[0].title if saved else favourite
    runners = [
        peer
        for peer in sorted(PEERS, key=lambda peer: peer.title != favourite)
        if job.kind in peer.kinds and (job.is_fimi or peer.reads_text) and bench.peer(peer.program)
    ]
    only_best = bool(saved) and bench.peer_choice == "best"
    entries: list[Entry] = []
    for peer in runners[:1] if only_best else runners:
        finished = [entry.timing.cpu_seconds for entry in entries if entry.answer]
        entries.append(_run(bench, peer, job, min(finished, default=bench.timeout)))
    entries.sort(key=lambda entry: (entry.answer is None, bench.seconds(entry.timing)))
    if entries and not only_best:
        record.parent.mkdir(exist_ok=True)
        record.write_text(json.dumps([asdict(entry) for entry in entries]))
    return entries


def _run(bench: Bench, peer: Peer, job: Job, to_beat: float) -> Entry:
    cpu_cap = math.ceil(1.2 * to_beat)
    run = timing.time_command(
        peer.command(bench, job),
        runs=bench.runs,
        timeout=bench.timeout,
        limits=[f"--as={MEMORY_CAP}", f"--cpu={cpu_cap}", "--core=0"],
    )
    if run.failure == f"status {128 + signal.SIGKILL}":
        run = replace(run, failure=f"over {cpu_cap} s")
    answer = None if run.failure else peer.answer(bench, job)
    return Entry(peer.title, replace(run, err=""), answer)


def _load(record: Path) -> list[Entry]:
    if not record.exists():
        return []
    return [
        Entry(
            entry["title"],
            Timing(**entry["timing"]),
            entry["answer"] and Checksum(*entry["answer"]),
        )
        for entry in json.loads(record.read_text())
    ]
