"""tallyset.spark against Spark's own FPGrowth, on one cluster of two executor processes.

Both read the same Parquet files and list the same frequent sets. Spark's own takes minutes on
each large case, which `--only small` leaves out.
"""

import threading
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import islice, product
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from bench import generate
from bench.generate import Baskets
from bench.harness import Bench
from bench.results import Cell

if TYPE_CHECKING:
    from pyspark.ml import Estimator
    from pyspark.sql import DataFrame

ON_REQUEST = True

SIZES = {"small": 1_000_000, "large": 10_000_000}
ROUTES = ("distributed", "auto")
WARM_UP = 80_000
FILES = 4
CLUSTER = "local-cluster[2,1,6144]"
SETTINGS = {
    "spark.driver.memory": "512m",
    "spark.driver.extraJavaOptions": "-XX:+UseSerialGC",
    "spark.executor.memory": "6g",
    "spark.executor.extraJavaOptions": "-XX:+UseParallelGC",
}

SHAPES: dict[str, Callable[[int], Iterator[Baskets]]] = {
    "dense": partial(generate.table, columns=14),
    "sparse": partial(generate.quest, size=6, skew=0.5),
}


class Case(NamedTuple):
    shape: str
    size: str
    #: The least support is one over this: a power of two, which both programs round alike.
    divisor: int

    def cells(self) -> dict[str, Cell]:
        return {"data": self.shape, "baskets": SIZES[self.size], "min support": f"1/{self.divisor}"}


CASES = [
    Case("dense", "small", 16),
    Case("sparse", "small", 2048),
    Case("dense", "large", 16),
    Case("sparse", "large", 128),
]


@dataclass(frozen=True)
class Measured:
    sets: int
    digest: int
    seconds: float
    cpu_seconds: float
    python_mb: float
    jvm_mb: float
    heap_mb: float


def run(bench: Bench) -> None:
    from pyspark.ml.fpm import FPGrowth as SparkFPGrowth

    from tallyset.spark import FPGrowth
    from tests.spark.loopback import loopback_spark

    cases = {
        case: str(_parquet(bench, case.shape, SIZES[case.size]))
        for case in CASES
        if bench.wanted(f"{case.shape} {case.size}")
    }
    warm_up = str(_parquet(bench, "dense", WARM_UP))
    ours = partial(FPGrowth, quiet=True)
    alone = bench.table(
        "Spark: tallyset's time and driver memory",
        f"{CLUSTER}. CPU time is that of every process. Python and JVM are the driver's peak "
        "resident memory, and heap is what the JVM keeps after a collection.",
    )
    against = bench.table("Spark: against its own FPGrowth")
    with loopback_spark(CLUSTER, SETTINGS) as spark:
        # Spark's own comes last, so that it leaves no trace in the driver's memory.
        for route in ROUTES:
            _measure(ours(minSupport=0.3, route=route), spark.read.parquet(warm_up))
        results = {}
        for case, route in product(cases, ROUTES):
            estimator = ours(minSupport=1 / case.divisor, route=route)
            own = results[case, route] = _measure(estimator, spark.read.parquet(cases[case]))
            alone.add(case.cells() | {"route": route} | _own_cells(own))
        _measure(SparkFPGrowth(minSupport=0.3), spark.read.parquet(warm_up))
        for case, path in cases.items():
            peer = _measure(SparkFPGrowth(minSupport=1 / case.divisor), spark.read.parquet(path))
            for route in ROUTES:
                own = results[case, route]
                same = (own.sets, own.digest) == (peer.sets, peer.digest)
                bench.check(same, f"{case}, {route} route: the sets differ from Spark's")
                against.add(case.cells() | {"route": route} | _peer_cells(own, peer))


def _own_cells(own: Measured) -> dict[str, Cell]:
    return {
        "sets": own.sets,
        "s": own.seconds,
        "CPU s": own.cpu_seconds,
        "Python MB": own.python_mb,
        "JVM MB": own.jvm_mb,
        "heap MB": own.heap_mb,
    }


def _peer_cells(own: Measured, peer: Measured) -> dict[str, Cell]:
    return {
        "sets": peer.sets,
        "Spark s": peer.seconds,
        "ratio": peer.seconds / own.seconds,
        "Spark CPU s": peer.cpu_seconds,
        "CPU ratio": peer.cpu_seconds / own.cpu_seconds,
    }


def _parquet(bench: Bench, shape: str, size: int) -> Path:
    import pyarrow as pa
    import pyarrow.parquet as pq

    def write(folder: Path) -> None:
        folder.mkdir(exist_ok=True)
        blocks = SHAPES[shape](size)
        for file in range(FILES):
            lists = [
                pa.ListArray.from_arrays(block.offsets, block.items.astype("int32"))
                for block in islice(blocks, -(-size // generate.BLOCK // FILES))
            ]
            pq.write_table(pa.table({"items": pa.chunked_array(lists)}), folder / f"{file}.parquet")

    return bench.generated(f"spark-{shape}-{size}", write)


def _measure(estimator: "Estimator[Any]", baskets: "DataFrame") -> Measured:
    """Fits and then reads every set, since Spark's model works them out only when asked."""
    import psutil
    from pyspark.sql import functions

    from tests.spark.loopback import driver_jvm, live_heap

    drivers = [psutil.Process(), driver_jvm()]
    peaks = [0, 0]
    done = threading.Event()

    def watch_memory() -> None:
        while not done.wait(0.05):
            peaks[:] = map(max, peaks, (driver.memory_info().rss for driver in drivers))

    def cpu_seconds() -> float:
        processes = [drivers[0], *drivers[0].children(recursive=True)]
        times = (process.as_dict(["cpu_times"], ad_value=()) for process in processes)
        return float(sum(sum(each["cpu_times"][:4]) for each in times))

    threading.Thread(target=watch_memory, daemon=True).start()
    start, start_cpu = time.perf_counter(), cpu_seconds()
    digest = functions.bit_xor(functions.xxhash64(functions.sort_array("items"), "freq"))
    (row,) = estimator.fit(baskets).freqItemsets.agg(functions.count("*"), digest).collect()
    seconds, cpu = time.perf_counter() - start, cpu_seconds() - start_cpu
    done.set()
    return Measured(row[0], row[1], seconds, cpu, peaks[0] / 1e6, peaks[1] / 1e6, live_heap() / 1e6)
