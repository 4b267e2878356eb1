import socket

import pytest
from loopback import LOOPBACK, QUICK_JVM, loopback_spark

from tallyset.spark._versions import IS_SPARK_3


@pytest.fixture(scope="package")
def spark():
    """Spark on two threads, which also serves Spark Connect."""
    with socket.create_server((LOOPBACK, 0)) as probe:
        free_port = probe.getsockname()[1]
    settings = {
        "spark.connect.grpc.binding.address": LOOPBACK,
        "spark.connect.grpc.binding.port": str(free_port),
        "spark.driver.extraJavaOptions": QUICK_JVM,
        "spark.sql.shuffle.partitions": "3",
    }
    if not IS_SPARK_3:
        settings["spark.plugins"] = "org.apache.spark.sql.connect.SparkConnectPlugin"
    with loopback_spark("local[2]", settings) as session:
        yield session
