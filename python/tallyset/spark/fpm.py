"""A Spark ML estimator that stands in for `pyspark.ml.fpm.FPGrowth`.

Saved models name this module's classes, so they keep their names and place.
"""

import posixpath
from typing import Any, Self

import pyarrow as pa
from pyspark import keyword_only
from pyspark.ml import Estimator, Model
from pyspark.ml.param import Param, Params, TypeConverters
from pyspark.ml.param.shared import HasPredictionCol
from pyspark.ml.util import (
    DefaultParamsReadable,
    DefaultParamsReader,
    DefaultParamsWriter,
    MLReadable,
    MLReader,
    MLWritable,
    MLWriter,
)
from pyspark.sql import DataFrame, SparkSession, functions, types

import tallyset
from tallyset import UsageError, _core
from tallyset.spark._cluster import check_route, open_source
from tallyset.spark._columns import ItemType, array_item_type, select_baskets
from tallyset.spark._listing import Listing, set_listing, summarise
from tallyset.spark._predict import predictions
from tallyset.spark._versions import collect, distribute, metadata_store

# A saved index is cut into rows of this many bytes, since Spark handles large cells badly.
_CHUNK_BYTES = 1 << 22


def _param(name: str, doc: str, converter: Any) -> Param[Any]:
    return Param(Params._dummy(), name, doc, converter)


class _FPGrowthParams(HasPredictionCol, MLWritable):
    itemsCol: Param[str] = _param("itemsCol", "the column of item arrays", TypeConverters.toString)
    minSupport: Param[float] = _param(
        "minSupport", "the least share of the baskets that holds a set", TypeConverters.toFloat
    )
    minConfidence: Param[float] = _param(
        "minConfidence", "the least confidence of a rule", TypeConverters.toFloat
    )
    numPartitions: Param[int] = _param(
        "numPartitions", "the partitions to count in; by default the input's", TypeConverters.toInt
    )
    kind: Param[str] = _param(
        "kind", "the sets listed: frequent, closed, maximal, free or ndi", TypeConverters.toString
    )
    maxSize: Param[int] = _param(
        "maxSize", "the most items in a set or a rule; by default any", TypeConverters.toInt
    )
    route: Param[str] = _param("route", "auto, local or distributed", TypeConverters.toString)
    quiet: Param[bool] = _param("quiet", "do not print the route", TypeConverters.toBoolean)

    def __init__(self) -> None:
        super().__init__()
        self._setDefault(
            itemsCol="items",
            minSupport=0.3,
            minConfidence=0.8,
            kind="frequent",
            route="auto",
            quiet=False,
        )

    def getItemsCol(self) -> str:
        return self.getOrDefault(self.itemsCol)

    def getMinSupport(self) -> float:
        return self.getOrDefault(self.minSupport)

    def getMinConfidence(self) -> float:
        return self.getOrDefault(self.minConfidence)

    def getNumPartitions(self) -> int | None:
        return self._optional(self.numPartitions)

    def getKind(self) -> str:
        return self.getOrDefault(self.kind)

    def getMaxSize(self) -> int | None:
        return self._optional(self.maxSize)

    def getRoute(self) -> str:
        return self.getOrDefault(self.route)

    def setItemsCol(self, value: str) -> Self:
        return self._set(itemsCol=value)

    def setMinConfidence(self, value: float) -> Self:
        return self._set(minConfidence=value)

    def setPredictionCol(self, value: str) -> Self:
        return self._set(predictionCol=value)

    def write(self) -> MLWriter:
        return _Writer(self)

    def _optional(self, param: Param[int]) -> int | None:
        return self.getOrDefault(param) if self.isDefined(param) else None

    def _share(self, param: Param[float]) -> float:
        share = self.getOrDefault(param)
        if not 0 <= share <= 1:
            raise UsageError(f"{param.name} must be from 0 to 1, not {share}")
        return share

    def _save_content(self, spark: SparkSession, path: str) -> None:
        """Saves whatever there is besides the parameters."""


class FPGrowth(Estimator["FPGrowthModel"], _FPGrowthParams, DefaultParamsReadable["FPGrowth"]):
    """Finds frequent itemsets and association rules, with the parameters of Spark's FPGrowth.

    `kind` chooses the sets that `freqItemsets` lists, and leaves the rules as they are. `maxSize`
    limits the items in a set or a rule. `route` and `quiet` are those of `tallyset.spark.mine`.
    """

    _input_kwargs: dict[str, Any]

    @keyword_only
    def __init__(
        self,
        *,
        minSupport: float = 0.3,
        minConfidence: float = 0.8,
        itemsCol: str = "items",
        predictionCol: str = "prediction",
        numPartitions: int | None = None,
        kind: str = "frequent",
        maxSize: int | None = None,
        route: str = "auto",
        quiet: bool = False,
    ) -> None:
        super().__init__()
        self._set(**self._input_kwargs)

    def setParams(self, **params: Any) -> Self:
        """Sets any of the constructor's parameters."""
        return self._set(**params)

    def setMinSupport(self, value: float) -> Self:
        return self._set(minSupport=value)

    def setNumPartitions(self, value: int) -> Self:
        return self._set(numPartitions=value)

    def setKind(self, value: str) -> Self:
        return self._set(kind=value)

    def setMaxSize(self, value: int) -> Self:
        return self._set(maxSize=value)

    def setRoute(self, value: str) -> Self:
        return self._set(route=value)

    def _fit(self, dataset: DataFrame) -> "FPGrowthModel":
        share = self._share(self.minSupport)
        self._share(self.minConfidence)
        threshold = {"min_support": share} if share > 0 else {"min_count": 1}
        options = {"kind": self.getKind(), "max_size": self.getMaxSize(), **threshold}
        _core.Call("mine", options)  # Checks them before any job runs.
        route, partitions = self.getRoute(), self.getNumPartitions()
        check_route(route, partitions)
        baskets = select_baskets(dataset, self.getItemsCol(), verbatim=True)
        with open_source(baskets, route, partitions, self.getOrDefault(self.quiet)) as source:
            index = summarise(source, options)
        model = FPGrowthModel(index, baskets.item_type.declared, dataset.sparkSession)
        return self._copyValues(model._resetUid(self.uid))


class FPGrowthModel(Model, _FPGrowthParams, MLReadable["FPGrowthModel"]):
    """What FPGrowth fits. Its sets, rules and predictions all follow from its `index`."""

    def __init__(
        self, index: tallyset.Index, item_type: types.DataType, spark: SparkSession
    ) -> None:
        super().__init__()
        self.index = index
        self._item_type = ItemType(item_type, verbatim=True)
        self._spark = spark

    def __repr__(self) -> str:
        return f"FPGrowthModel: uid={self.uid}, numTrainingRecords={self.index.baskets}"

    @property
    def freqItemsets(self) -> DataFrame:
        """The sets of the model's kind, in the columns items and freq."""
        options = {"kind": self.getKind(), "max_size": self.getMaxSize()}
        sets = set_listing(options, self._item_type).from_index(self._spark, self.index)
        return sets.select("items", "count").toDF("items", "freq")

    @property
    def associationRules(self) -> DataFrame:
        """The columns antecedent, consequent (of one item), confidence, lift and support."""
        measures = dict.fromkeys(("confidence", "lift", "support"), pa.float64())
        listing = Listing(
            tallyset.rules, self._rule_options(), self._item_type, ("if", "then"), measures
        )
        rules = listing.from_index(self._spark, self.index)
        return rules.toDF("antecedent", "consequent", *measures)

    @classmethod
    def read(cls) -> MLReader["FPGrowthModel"]:
        return _ModelReader()

    def _rule_options(self) -> dict[str, Any]:
        confidence = self._share(self.minConfidence)
        return {"min_confidence": confidence, "max_size": self.getMaxSize(), "prune": "none"}

    def _transform(self, dataset: DataFrame) -> DataFrame:
        items_col, prediction_col = self.getItemsCol(), self.getPredictionCol()
        if prediction_col.lower() in map(str.lower, dataset.columns):
            raise UsageError(f"the column {prediction_col!r} exists already; set predictionCol")
        item_type = array_item_type(dataset, items_col, verbatim=True)
        fitted = self._item_type
        if item_type != fitted and not (item_type.is_integer and fitted.is_integer):
            raise UsageError(
                f"the model's items are {fitted.declared.simpleString()}, but those of "
                f"{items_col!r} are {item_type.declared.simpleString()}"
            )
        labels = predictions(fitted.to_engine(dataset[items_col]), self.index, self._rule_options())
        return dataset.withColumn(prediction_col, fitted.from_engine(labels))

    def _save_content(self, spark: SparkSession, path: str) -> None:
        content = self.index.to_bytes()
        starts = range(0, len(content), _CHUNK_BYTES)
        chunks = pa.table(
            {
                "start": starts,
                "bytes": [content[start : start + _CHUNK_BYTES] for start in starts],
                "item_type": [self._item_type.declared.simpleString()] * len(starts),
            }
        )
        distribute(spark, chunks).coalesce(1).write.parquet(posixpath.join(path, "data"))


class _Writer(MLWriter):
    """Spark's own writer needs the JVM to replace a folder, which a Connect client lacks."""

    def __init__(self, instance: _FPGrowthParams) -> None:
        super().__init__()
        self._instance = instance

    def save(self, path: str) -> None:
        spark = self.sparkSession
        nothing = spark.range(0).selectExpr("'' AS value")
        nothing.write.mode("overwrite" if self.shouldOverwrite else "error").text(path)
        self._instance._save_content(spark, path)
        DefaultParamsWriter.saveMetadata(self._instance, path, metadata_store(spark))


class _ModelReader(MLReader[FPGrowthModel]):
    def load(self, path: str) -> FPGrowthModel:
        spark = self.sparkSession
        metadata = DefaultParamsReader.loadMetadata(path, metadata_store(spark))
        if metadata["class"] != f"{__name__}.FPGrowthModel":
            raise UsageError(f"{path} holds a {metadata['class']}, not a model of tallyset")
        chunks = collect(spark.read.parquet(posixpath.join(path, "data"))).sort_by("start")
        index = tallyset.Index.from_bytes(b"".join(chunks["bytes"].to_pylist()))
        typed = functions.lit(None).cast(chunks["item_type"][0].as_py())
        item_type = spark.range(0).select(typed).schema[0].dataType
        model = FPGrowthModel(index, item_type, spark)._resetUid(metadata["uid"])
        DefaultParamsReader.getAndSetParams(model, metadata)
        return model
