"""A real Spark that listens on the loopback interface only and leaves no process behind."""

import os
import sys
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import psutil
import pyspark
from pyspark import SparkContext
from pyspark.sql import SparkSession

from tallyset.spark._versions import IS_SPARK_3

LOOPBACK = "127.0.0.1"

# These jobs end before the optimising compiler would repay its time.
QUICK_JVM = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC"


@contextmanager
def loopback_spark(master: str, settings: Mapping[str, str]) -> Iterator[SparkSession]:
    """Start the one Spark of this process."""
    with tempfile.TemporaryDirectory(prefix="tallyset-spark-") as folder:
        # Executors keep their logs in Spark's home, so it gets one that is thrown away.
        home = Path(folder, "home")
        home.mkdir()
        for part in ("bin", "jars", "python"):
            (home / part).symlink_to(Path(pyspark.__file__).with_name(part))
        (home / "RELEASE").touch()
        os.environ.update(
            PYSPARK_PYTHON=sys.executable,
            SPARK_HOME=str(home),
            SPARK_LOCAL_DIRS=folder,
            SPARK_LOCAL_HOSTNAME=LOOPBACK,
            SPARK_LOCAL_IP=LOOPBACK,
            SPARK_SCALA_VERSION="2.12" if IS_SPARK_3 else "2.13",
        )
        defaults = {
            "spark.driver.bindAddress": LOOPBACK,
            "spark.driver.host": LOOPBACK,
            "spark.log.level": "ERROR",
            "spark.sql.warehouse.dir": folder,
            "spark.ui.enabled": "false",
            "spark.ui.showConsoleProgress": "false",
        }
        builder = SparkSession.builder.master(master)
        for name, value in {**defaults, **settings}.items():
            builder = builder.config(name, value)
        spark = builder.getOrCreate()
        try:
            yield spark
        finally:
            _stop(spark)


def driver_jvm() -> psutil.Process:
    """The JVM that this process started. Executors and Python workers descend from it."""
    return psutil.Process(_gateway().proc.pid)


def executor_jvms() -> list[psutil.Process]:
    """The executor processes of a `local-cluster`."""
    backend = "org.apache.spark.executor.CoarseGrainedExecutorBackend"
    # Unlike cmdline, as_dict bears with the shell commands that Spark runs and has yet to reap.
    return [
        child
        for child in driver_jvm().children()
        if backend in child.as_dict(["cmdline"], ad_value=[])["cmdline"]
    ]


def live_heap() -> int:
    """The bytes that the driver's JVM keeps after a full collection."""
    runtime = _gateway().jvm.java.lang.Runtime.getRuntime()
    runtime.gc()
    return int(runtime.totalMemory() - runtime.freeMemory())


def _gateway() -> Any:
    return SparkContext._gateway


def _stop(spark: SparkSession) -> None:
    started = [driver_jvm(), *driver_jvm().children(recursive=True)]
    spark.stop()
    _gateway().shutdown()
    # The JVM exits when its standard input closes.
    _gateway().proc.stdin.close()
    _, alive = psutil.wait_procs(started, timeout=10)
    for process in alive:
        process.kill()
