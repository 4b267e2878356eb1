"""Weighted baskets on Spark equal repeated ones on one machine."""

import random

import pytest
from samples import WORDS, counts_of, present, random_baskets

import tallyset
import tallyset.spark

BASKETS = [basket for basket in present(random_baskets(WORDS, count=80)) if basket]
WEIGHTS = random.Random(2).choices(range(5), k=len(BASKETS))
REPEATED = [basket for basket, n in zip(BASKETS, WEIGHTS, strict=True) for _ in range(n)]


def test_an_array_column_on_the_executors_with_counts_past_32_bits(spark):
    columns = {"items": BASKETS, "n": [weight * 10**9 for weight in WEIGHTS]}
    frame = spark.createDataFrame(
        zip(*columns.values(), strict=True), "items array<string>, n long"
    )
    options = {"weight": "n", "min_support": 0.1, "max_size": 3}
    built = tallyset.spark.index(frame, route="distributed", **options)
    expected = tallyset.mine(REPEATED, min_support=0.1, max_size=3).to_dict()
    assert tallyset.mine(built, max_size=3).to_dict() == {
        items: n * 10**9 for items, n in expected.items()
    }
    assert built.to_bytes() == tallyset.index(columns, **options).to_bytes()


def test_the_long_form_on_the_driver_and_by_group(spark):
    rows = [
        ("north", order, item, float(WEIGHTS[order]))
        for order, basket in enumerate(BASKETS)
        for item in basket
    ]
    frame = spark.createDataFrame(rows, "store string, id long, item string, n double")
    expected = tallyset.mine(REPEATED, min_support=0.1).to_dict()
    options = {"id": "id", "item": "item", "weight": "n", "min_support": 0.1}
    assert counts_of(tallyset.spark.mine(frame, **options)) == expected
    assert counts_of(tallyset.spark.mine(frame, by="store", **options)) == expected


@pytest.mark.parametrize(("weights", "cause"), [("1, 2", "'1' and '2'"), ("-3, -3", "-3")])
def test_a_bad_weight_is_an_error_on_the_driver(spark, weights, cause):
    frame = spark.sql(f"SELECT 1 id, 'tea' item, explode(array({weights})) n")
    with pytest.raises(tallyset.DataError, match=cause):
        tallyset.spark.mine(frame, id="id", item="item", weight="n", min_count=1)
