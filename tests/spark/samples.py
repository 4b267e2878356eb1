"""Seeded baskets, and ways to put them into Spark and to compare what comes back."""

import random

from pyspark.sql import functions

WORDS = ["tea", "jam", "rye bread", "café", "007", "7", "oil, olive", "NA"]
NUMBERS = [0, 1, -5, 7, 10, 300, 2**40, 99]


def random_baskets(labels, count=240, seed=1):
    """Baskets with repeated and null items, some of them empty and some null themselves."""
    rng = random.Random(seed)
    shares = [0.85, 0.7, 0.6, 0.5, 0.3, 0.1, 0.02]
    baskets = [None, [], [None], [labels[0], labels[0]]]
    while len(baskets) < count:
        basket = [
            label for label, share in zip(labels, shares, strict=False) if rng.random() < share
        ]
        if labels[3] in basket and labels[2] in basket:
            basket.append(labels[7])
        basket += rng.choices([None, *basket], k=rng.randrange(2))
        rng.shuffle(basket)
        baskets.append(None if rng.random() < 0.05 else basket)
    return baskets


def present(baskets):
    return [basket for basket in baskets if basket is not None]


def without_nulls(baskets):
    return [basket and [item for item in basket if item is not None] for basket in baskets]


def in_partitions(spark, baskets, item_type, sizes):
    """A frame whose partition i holds the next sizes[i] baskets."""
    assert sum(sizes) == len(baskets)
    owners = [partition for partition, size in enumerate(sizes) for _ in range(size)]
    rows = spark.createDataFrame(
        list(zip(owners, baskets, strict=True)), f"id long, items array<{item_type}>"
    )
    partitions = spark.range(len(sizes), numPartitions=len(sizes))
    return partitions.join(functions.broadcast(rows), "id").select("items").localCheckpoint()


def counts_of(frame, count="count"):
    rows = frame.collect()
    counts = {frozenset(row["items"]): row[count] for row in rows}
    assert len(counts) == len(rows)
    return counts
