"""Spark Connect, a cluster that loses an executor, and the manual's example.

A process can have only one Spark, so each scenario runs this file as a program of its own.
"""

import os
import re
import signal
import subprocess
import sys
from pathlib import Path

import psutil
import pytest
from loopback import LOOPBACK, QUICK_JVM, executor_jvms, loopback_spark
from pyspark import SparkContext
from pyspark.sql import SparkSession
from samples import WORDS, counts_of, present, random_baskets, without_nulls

import tallyset
import tallyset.spark
from tallyset.spark import FPGrowth, FPGrowthModel, _cluster, _tasks
from tallyset.spark._versions import IS_SPARK_3

ROOT = Path(__file__).resolve().parents[2]
BASKETS = without_nulls(random_baskets(WORDS))


def run_apart(scenario, *arguments):
    command = [sys.executable, __file__, scenario.__name__, *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True, timeout=600)
    assert done.returncode == 0, done.stderr[-5000:]
    assert done.stdout.endswith("passed\n")


def frame_of(spark):
    return spark.createDataFrame([(basket,) for basket in BASKETS], "items array<string>")


def through_connect(port, folder):
    spark = SparkSession.builder.remote(f"sc://{LOOPBACK}:{port}").getOrCreate()
    frame = frame_of(spark)
    model = FPGrowth(minSupport=0.1, route="distributed").fit(frame)
    expected = tallyset.index(present(BASKETS), min_support=0.1)
    assert model.index.to_bytes() == expected.to_bytes()

    model.write().overwrite().save(folder)
    loaded = FPGrowthModel.load(folder)
    sets = tallyset.mine(expected, kind="frequent").to_dict()
    assert counts_of(loaded.freqItemsets, "freq") == sets
    assert loaded.associationRules.count() > 0
    new = spark.sql("SELECT array('café', 'rye bread') items")
    assert loaded.transform(new).first().prediction[0] == "NA"

    one_group = frame.selectExpr("1 store", "items")
    found = tallyset.spark.mine(one_group, by="store", kind="frequent", min_support=0.1)
    assert counts_of(found) == sets
    assert SparkContext._gateway is None
    spark.stop()


@pytest.mark.skipif(IS_SPARK_3, reason="the package of PySpark 3.5 has no Connect server")
def test_spark_connect(spark, tmp_path):
    run_apart(through_connect, spark.conf.get("spark.connect.grpc.binding.port"), tmp_path)


def losing_an_executor(folder):
    """One executor is killed while it counts triples, and takes its cached blocks with it."""
    settings = {
        "spark.driver.extraJavaOptions": QUICK_JVM,
        "spark.executor.extraJavaOptions": QUICK_JVM,
        "spark.executor.memory": "512m",
        "spark.scheduler.minRegisteredResourcesRatio": "1",
        "spark.scheduler.maxRegisteredResourcesWaitingTime": "300s",
        "spark.cores.max": "2",
    }
    with loopback_spark("local-cluster[2,1,512]", settings) as spark:
        spark.range(2).count()  # Waits until both executors have registered.
        executors = executor_jvms()
        assert len(executors) == 2
        victim = executors[0].pid
        requests = []

        def count_or_kill(request, batches):
            """Spark sends this to the executors, with `requests` as it then is."""
            from tallyset.spark._tasks import count_blocks

            for counts in count_blocks(request, batches):
                if len(requests) == 2 and victim in [p.pid for p in psutil.Process().parents()]:
                    Path(folder, "killed").touch()
                    os.kill(victim, signal.SIGKILL)
                yield counts

        count = _cluster._Cluster._count
        _cluster._Cluster._count = lambda *given: requests.append(None) or count(*given)
        _tasks.count_blocks = count_or_kill
        _cluster.DRIVER_COUNTS = 0  # The executor then takes its part of a shuffle with it.
        built = tallyset.spark.index(
            frame_of(spark), min_count=4, route="distributed", partitions=4
        )
        assert len(requests) > 2
        assert not executors[0].is_running()
        assert executors[1].is_running()
    assert built.to_bytes() == tallyset.index(present(BASKETS), min_count=4).to_bytes()


def test_a_killed_executor_leaves_the_result_exact(tmp_path):
    run_apart(losing_an_executor, tmp_path)
    assert (tmp_path / "killed").exists()


def the_manuals_example(folder):
    os.chdir(folder)
    Path("examples").symlink_to(ROOT / "examples")
    os.environ["JAVA_TOOL_OPTIONS"] = QUICK_JVM
    (example,) = re.findall(r"```py\n(.*?)```", (ROOT / "docs/spark.md").read_text(), re.DOTALL)
    exec(example, {})


def test_the_manuals_example(tmp_path):
    run_apart(the_manuals_example, tmp_path)
    orders = ROOT / "examples/orders.csv"
    expected = tallyset.mine(orders, id="order", item="product", where="quantity>0", min_count=20)
    assert tallyset.mine(tmp_path / "shop.tally").to_dict() == expected.to_dict()


if __name__ == "__main__":
    globals()[sys.argv[1]](*sys.argv[2:])
    print("passed")
