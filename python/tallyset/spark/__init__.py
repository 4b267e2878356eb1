"""Exact mining of Spark DataFrames, with the native kernels on the executors."""

try:
    import pandas  # noqa: F401
    import pyarrow  # noqa: F401
    import pyspark
except ModuleNotFoundError as error:
    raise ImportError(
        f"tallyset.spark needs {error.name}; install it with: pip install 'tallyset[spark]'"
    ) from error

if tuple(map(int, pyspark.__version__.split(".")[:2])) < (3, 5):
    raise ImportError(f"tallyset.spark needs PySpark 3.5 or later, not {pyspark.__version__}")

from tallyset.spark._commands import index, mine
from tallyset.spark.fpm import FPGrowth, FPGrowthModel

__all__ = ["FPGrowth", "FPGrowthModel", "index", "mine"]
