"""Values and weights in `mine`, against sums over the rows."""

import itertools
import random
from collections import Counter

import pytest

READ = ("--id", "order", "--item", "product", "--value", "quantity*price")


def random_orders(seed):
    """Each order's rows of product, quantity and price in cents. Some rows are returns."""
    chance = random.Random(seed)
    return [
        [
            (chance.choice("abcdef"), chance.randint(-2, 6), chance.randint(1, 999))
            for _ in range(chance.randint(1, 7))
        ]
        for _ in range(40)
    ]


def write_orders(tallyset, orders, weights=None):
    lines = ["order,product,quantity,price,copies"]
    for number, rows in enumerate(orders):
        copies = weights[number] if weights else 1
        lines += [f"{number},{item},{n},{cents / 100},{copies}" for item, n, cents in rows]
    return tallyset.write("orders.csv", "\n".join(lines) + "\n")


def ranked_sets(orders):
    """Every set that some order holds, best first, as (items, count, value)."""
    counts, worths = Counter(), Counter()
    for rows in orders:
        products = sorted({item for item, _, _ in rows})
        for size in range(1, len(products) + 1):
            for items in itertools.combinations(products, size):
                counts[items] += 1
                worths[items] += sum(n * cents for item, n, cents in rows if item in items)
    order = sorted(counts, key=lambda items: (-worths[items], -counts[items], len(items), items))
    return [(list(items), counts[items], worths[items] / 100) for items in order]


def listed(tallyset, *arguments):
    records = tallyset.records("mine", *arguments)
    return [(record["items"], record["count"], record["value"]) for record in records]


@pytest.mark.parametrize("seed", range(3))
def test_values_and_their_ranking_equal_sums_over_the_rows(tallyset, seed):
    orders = random_orders(seed)
    expected = ranked_sets(orders)
    every = (write_orders(tallyset, orders), *READ, "--kind", "frequent", "--min-size", 1)
    assert sorted(listed(tallyset, *every, "-c", 1)) == sorted(expected)
    assert listed(tallyset, *every, "--by", "value", "-c", 1) == expected
    assert listed(tallyset, *every, "--by", "value", "--top", 7) == expected[:7]
    common = [found for found in expected if found[1] >= 8]
    assert listed(tallyset, *every, "--by", "value", "--top", 7, "-c", 8) == common[:7]


@pytest.mark.parametrize("kind", ["ndi", "free", "closed", "maximal", "frequent"])
def test_weighted_orders_equal_the_repeated_ones(tallyset, kind):
    orders = random_orders(5)
    weights = [number % 4 for number in range(len(orders))]
    repeated = [rows for rows, copies in zip(orders, weights, strict=True) for _ in range(copies)]
    by_value = (*READ, "--kind", kind, "--by", "value")
    expected = listed(tallyset, write_orders(tallyset, repeated), *by_value, "-c", 9)
    assert len(expected) > 5
    weighted = (write_orders(tallyset, orders, weights), *by_value, "--weight", "copies")
    assert listed(tallyset, *weighted, "-c", 9) == expected
    assert listed(tallyset, *weighted, "-c", 9, "--top", 5) == expected[:5]

    billion = 10**9
    write_orders(tallyset, orders, [copies * billion for copies in weights])
    assert listed(tallyset, *weighted, "-c", 9 * billion) == [
        (items, count * billion, round(value * 100) * billion / 100)
        for items, count, value in expected
    ]


def test_by_value_lists_closed_sets_unless_told_otherwise(tallyset):
    data = tallyset.write("utility.txt", "1 2 3:9:2 3 4\n1 2 3:6:1 2 3\n1 4:21:1 20\n")
    assert listed(tallyset, data, "--by", "value") == [
        (["1", "4"], 1, 21),
        (["1", "2", "3"], 2, 15),
    ]
    assert len(listed(tallyset, data, "--by", "value", "--kind", "frequent")) == 5
    lines = tallyset("mine", data, "--by", "value", "--format", "fimi").lines
    assert lines == ["1 4 (1)", "1 2 3 (2)"]


def test_by_value_needs_values(tallyset):
    data = tallyset.baskets("ab ab ac")
    assert "--value" in tallyset("mine", data, "--by", "value", status=2).err
    tallyset("index", data, "-c", 1, "-o", "plain.tally")
    assert "--data" in tallyset("mine", "plain.tally", "--by", "value", status=2).err


def test_an_index_with_its_data_gives_the_values_of_the_data(tallyset):
    data = write_orders(tallyset, random_orders(1))
    tallyset("index", data, *READ[:4], "-c", 3, "-o", "orders.tally")
    request = (*READ, "-c", 3, "--by", "value", "--top", 9)
    expected = listed(tallyset, data, *request)
    assert len(expected) == 9
    assert listed(tallyset, "orders.tally", "--data", data, *request) == expected


@pytest.mark.parametrize("command", ["mine", "rules", "bundles", "dependence"])
def test_no_baskets_are_ranked_by_value(tallyset, command):
    data = tallyset.write("orders.csv", "order,item,price\n1,tea,2\n1,jam,3\n")
    reading = ["--id", "order", "--item", "item", "--value", "price", "--where", "price>9"]
    assert tallyset.records(command, data, *reading, "--by", "value") == []
