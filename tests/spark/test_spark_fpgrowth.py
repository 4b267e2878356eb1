"""The estimator against Spark's own."""

import pytest
from pyspark.ml import Pipeline, PipelineModel
from pyspark.ml.feature import Tokenizer
from pyspark.ml.fpm import FPGrowth as SparkFPGrowth
from samples import NUMBERS, WORDS, counts_of, in_partitions, present, random_baskets, without_nulls

import tallyset
from tallyset.spark import FPGrowth, FPGrowthModel, _listing


def distinct_items(baskets):
    """Spark's own refuses a repeated item."""
    return [basket and sorted(set(basket), key=repr) for basket in baskets]


def rules_of(model):
    rows = model.associationRules.collect()
    rules = {(frozenset(row.antecedent), *row.consequent): tuple(row[2:]) for row in rows}
    assert len(rules) == len(rows)
    return rules


def predictions_of(model, frame):
    return [
        (row["items"], sorted(row.prediction, key=repr)) for row in model.transform(frame).collect()
    ]


# One machine would trim these, and leave out the blank and the null.
UNTRIMMED = [" tea", "", None, "tea", "⟦null⟧", "null", "jam\u00a0", "⟦ tea⟧"]


@pytest.mark.parametrize(("labels", "item_type"), [(UNTRIMMED, "string"), (NUMBERS, "long")])
def test_sets_rules_and_predictions_equal_sparks(spark, labels, item_type):
    baskets = distinct_items(random_baskets(labels))
    frame = in_partitions(spark, baskets, item_type, [200, 40])
    # Halfway between two counts, where rounding up and the inclusive rule agree.
    options = {"minSupport": 11.5 / len(present(baskets)), "minConfidence": 0.6}
    ours = FPGrowth(route="distributed", **options).fit(frame)
    theirs = SparkFPGrowth(**options).fit(frame)

    assert ours.index.min_count == 12
    assert ours.freqItemsets.dtypes == theirs.freqItemsets.dtypes
    assert counts_of(ours.freqItemsets, "freq") == counts_of(theirs.freqItemsets, "freq")
    assert ours.associationRules.dtypes == theirs.associationRules.dtypes
    expected = rules_of(theirs)
    assert len(expected) > 50
    assert rules_of(ours) == {rule: pytest.approx(row, rel=1e-12) for rule, row in expected.items()}

    unseen = labels[0] + labels[6] + labels[6]
    new = spark.createDataFrame(
        [(basket,) for basket in [*random_baskets(labels, seed=5), [unseen, labels[3]]]],
        frame.schema,
    )
    assert ours.transform(new).dtypes == theirs.transform(new).dtypes
    for confidence in (0.6, 0.9):
        assert predictions_of(ours.setMinConfidence(confidence), new) == predictions_of(
            theirs.setMinConfidence(confidence), new
        )


def test_defaults_are_sparks(spark):
    theirs = {param.name: value for param, value in SparkFPGrowth().extractParamMap().items()}
    ours = {param.name: value for param, value in FPGrowth().extractParamMap().items()}
    assert ours == theirs | {"kind": "frequent", "route": "auto", "quiet": False}


def test_the_threshold_is_inclusive(spark):
    """Spark's own takes ceil(0.07 * 100), which is 8."""
    baskets = [["x", "y"]] * 7 + [["x"]] * 5 + [["y"]] * 3 + [["z"]] * 85
    model = FPGrowth(minSupport=0.07).fit(in_partitions(spark, baskets, "string", [100]))
    assert counts_of(model.freqItemsets, "freq")[frozenset("xy")] == 7


def test_kind_and_max_size(spark, monkeypatch):
    baskets = without_nulls(random_baskets(WORDS))
    frame = in_partitions(spark, baskets, "string", [240])
    model = FPGrowth(minSupport=0, kind="closed", maxSize=3, numPartitions=2).fit(frame)
    options = {"min_count": 1, "max_size": 3}
    sets = tallyset.mine(present(baskets), kind="closed", **options)
    assert counts_of(model.freqItemsets, "freq") == sets.to_dict()
    monkeypatch.setattr(_listing, "DRIVER_ROWS", 10)
    rules = tallyset.rules(present(baskets), min_confidence=0.8, prune="none", **options)
    assert rules_of(model).keys() == {(frozenset(rule.if_), *rule.then) for rule in rules}


def test_a_pipeline_saves_and_loads(spark, tmp_path):
    frame = spark.createDataFrame([("a b c",), ("a b",), ("a b",), ("a c",), ("d",)], ["text"])
    miner = FPGrowth(itemsCol="words", minSupport=0.4, minConfidence=0.7, predictionCol="next")
    Pipeline(stages=[Tokenizer(inputCol="text", outputCol="words"), miner]).save(f"{tmp_path}/p")
    Pipeline.load(f"{tmp_path}/p").fit(frame).save(f"{tmp_path}/m")
    loaded = PipelineModel.load(f"{tmp_path}/m")
    assert [row.next for row in loaded.transform(frame).collect()] == [[], [], [], ["b"], []]
    model = loaded.stages[1]
    assert (model.uid, model.index.baskets) == (miner.uid, 5)

    with pytest.raises(Exception, match="already exists"):
        model.save(f"{tmp_path}/p")
    with pytest.raises(tallyset.UsageError, match="not a model of tallyset"):
        FPGrowthModel.load(f"{tmp_path}/p")
    with pytest.raises(tallyset.UsageError, match="exists already"):
        model.transform(loaded.transform(frame))
    with pytest.raises(tallyset.UsageError, match="items are string"):
        model.transform(spark.sql("SELECT array(1) words"))


def test_a_share_out_of_range_is_refused(spark):
    with pytest.raises(tallyset.UsageError, match="minSupport must be from 0 to 1"):
        FPGrowth(minSupport=5).fit(spark.sql("SELECT array(1) items"))
