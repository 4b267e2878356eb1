"""What a suite works with: inputs, programs, timers and a place for its results."""

import re
import subprocess
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from bench import timing
from bench.results import Table
from bench.timing import Arguments, Timing

if TYPE_CHECKING:
    from matplotlib.figure import Figure

ROOT = Path(__file__).resolve().parents[1]
BUILD = ROOT / "build/release"


@dataclass
class Bench:
    """One suite's run. The fields without a default are the options of scripts/bench."""

    tallyset: Path
    data_folder: Path | None
    peer_folder: Path | None
    scratch: Path
    out: Path
    only: str
    threads: int
    runs: int
    timeout: float
    peer_choice: str
    clock: str
    tables: list[Table] = field(default_factory=list)
    failures: list[str] = field(default_factory=list)

    def wanted(self, case: str) -> bool:
        """Whether --only selects the case of this name."""
        return re.search(self.only, case) is not None

    def data(self, name: str) -> Path | None:
        """A file of --data, such as "chess.dat"; None when it is not there."""
        return _find(self.data_folder, name)

    def peer(self, name: str) -> Path | None:
        """A program of --peers; None when it is not there."""
        return _find(self.peer_folder, name)

    def generated(self, name: str, write: Callable[[Path], object]) -> Path:
        """A file in the scratch folder, made by `write` unless an earlier run left it."""
        path = self.scratch / name
        if not path.exists():
            path.parent.mkdir(exist_ok=True)
            partial = path.with_name(f"partial-{path.name}")
            write(partial)
            partial.rename(path)
        return path

    def program(self, name: str) -> Path:
        """Builds bench/cpp/NAME.cpp and returns the program."""
        return _built(name)

    def output(self, *arguments: str | int | float | Path) -> str:
        """Runs tallyset once, untimed, and returns its standard output."""
        argv = [str(self.tallyset), *map(str, arguments), "-q"]
        return subprocess.run(argv, stdout=subprocess.PIPE, text=True, check=True).stdout

    def count_lines(self, *arguments: str | int | float | Path) -> int:
        """Runs tallyset once, untimed, and counts the lines of its output without keeping them."""
        argv = [str(self.tallyset), *map(str, arguments), "-q"]
        with subprocess.Popen(argv, stdout=subprocess.PIPE) as process:
            lines = int(subprocess.check_output(["wc", "-l"], stdin=process.stdout))
        self.check(process.returncode == 0, f"status {process.returncode} from {' '.join(argv)}")
        return lines

    def time_tallyset(self, *arguments: str | int | float | Path, threads: int = 1) -> Timing:
        """Times the command, with its output going to /dev/null. Its failure fails the suite."""
        result = self.time_command([self.tallyset, *arguments, "-q", "-j", threads])
        job = " ".join(map(str, arguments))
        self.check(not result.failure, f"tallyset {job}: {result.failure}. {result.err.strip()}")
        return result

    def time_command(
        self,
        arguments: Arguments,
        *,
        keep_output: bool = False,
        env: Mapping[str, str] | None = None,
    ) -> Timing:
        """Times any program as a whole process. The caller must look at the result's `failure`."""
        return timing.time_command(
            arguments, runs=self.runs, timeout=self.timeout, keep_output=keep_output, env=env
        )

    def time_call(
        self, call: Callable[[], object], inspect: Callable[[object], None] | None = None
    ) -> Timing:
        return timing.time_call(call, self.runs, inspect)

    def seconds(self, result: Timing) -> float:
        """A one-thread job's time by --clock."""
        return result.cpu_seconds if self.clock == "cpu" else result.seconds

    def check(self, holds: bool, failure: str) -> None:
        """Records a wrong result. The suite goes on, and scripts/bench ends with status 1."""
        if not holds:
            self.failures.append(failure)
            print(f"  FAILED: {failure}", flush=True)

    def table(self, title: str, note: str = "") -> Table:
        self.tables.append(Table(title, note))
        return self.tables[-1]

    @contextmanager
    def plot(self, name: str, width: float = 8, height: float = 4.5) -> Iterator["Figure"]:
        """A Matplotlib figure, in inches, that is saved as NAME.svg beside the tables."""
        from matplotlib import rc_context
        from matplotlib.figure import Figure

        with rc_context({"svg.hashsalt": name, "svg.fonttype": "none"}):
            figure = Figure(figsize=(width, height), layout="constrained")
            yield figure
            figure.savefig(self.out / f"{name}.svg", metadata={"Date": None})


@cache
def _built(name: str) -> Path:
    for step in (["--preset=release", "-DTALLYSET_BENCHMARKS=ON"], ["--build", BUILD, "-t", name]):
        subprocess.run(["cmake", *map(str, step)], cwd=ROOT, stdout=sys.stderr, check=True)
    return BUILD / "bench/cpp" / name


def _find(folder: Path | None, name: str) -> Path | None:
    return folder / name if folder and (folder / name).is_file() else None
