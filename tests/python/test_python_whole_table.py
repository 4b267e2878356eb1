"""Lists, weights, values, tags, names and lookups equal the same table prepared in pandas."""

import json
from collections import Counter
from itertools import combinations

import numpy as np
import pandas as pd
import pytest

import tallyset as ts

pytestmark = pytest.mark.filterwarnings("ignore::tallyset.DataWarning")

LONG = {"id": "order", "item": "sku"}
SEEDS = range(6)


def orders(seed, rows=120):
    rng = np.random.default_rng(seed)
    order = rng.integers(0, 35, rows)
    frame = pd.DataFrame(
        {
            "order": np.sort(order) if seed % 2 else order,
            "sku": rng.choice(list("abcdefg"), rows),
            "units": rng.integers(-1, 5, rows),
            "price": rng.choice([0.25, 1.5, 8.0], rows),
        }
    )
    frame["times"] = rng.integers(0, 4, 35)[frame["order"]]
    frame["town"] = rng.choice(["Ayr", "Ely", "Rye"], 35)[frame["order"]]
    return frame


PRODUCTS = pd.DataFrame(
    {
        "sku": list("abcdefz"),
        "title": ["Tea", "Jam", "Jam", "Oil", "a", None, "Unsold"],
        "aisle": ["hot", "sweet", "sweet", "fat", "hot", "fat", "none"],
        "cost": [1, 2, 4, 8, 16, 32, 64],
    }
)


@pytest.fixture(params=["frame", "file"])
def given(request, tmp_path):
    """Gives a table as it is, or as a CSV file."""

    def give(frame, name="data.csv"):
        if request.param == "frame":
            return frame
        frame.to_csv(tmp_path / name, index=False)
        return tmp_path / name

    return give


def every_set(source, **options):
    return ts.mine(source, kind="frequent", min_count=1, max_size=3, **options)


def subsets(basket):
    return (frozenset(s) for size in (1, 2, 3) for s in combinations(set(basket), size))


def counted(baskets):
    return Counter(subset for basket in baskets for subset in subsets(basket))


def baskets_of(frame, *columns):
    return [
        {item for column in columns for item in rows[column].dropna()}
        for _, rows in frame.groupby("order")
    ]


@pytest.mark.parametrize("seed", SEEDS)
def test_split_cells(given, seed):
    frame = orders(seed)
    spell = ["|".join, str, json.dumps][seed % 3]
    lists = frame.groupby(["order", "price"])["sku"].agg(list).reset_index()
    table = given(lists.assign(sku=lists["sku"].map(spell)))
    split = "|,,"[seed % 3]
    assert every_set(table, item="sku", split=split).to_dict() == counted(lists["sku"])
    assert every_set(table, **LONG, split=split).to_dict() == counted(baskets_of(frame, "sku"))


@pytest.mark.parametrize("seed", SEEDS)
def test_weights_tags_and_the_largest_basket(given, seed):
    frame = orders(seed)
    options = {"weight": "times", "tag": ["Town", "units>2"], "max_basket": 3}
    found = every_set(given(frame), **LONG, **options, where="price in 0.25,8")
    frame = frame[frame["price"] != 1.5].copy()
    frame["a"] = "town=" + frame["town"]
    frame["b"] = np.where(frame["units"] > 2, "units>2=yes", "units>2=no")
    frame = frame[frame.groupby("order")["sku"].transform("nunique") <= 3]
    times = frame.groupby("order")["times"].first()
    baskets = zip(baskets_of(frame, "sku", "a", "b"), times, strict=True)
    assert found.to_dict() == counted(basket for basket, n in baskets for _ in range(n))


@pytest.mark.parametrize("seed", SEEDS)
def test_lookups_names_and_values(given, seed):
    frame = orders(seed)
    options = {"name": "title", "tag": "aisle", "value": "units * cost * 0.5", "weight": "times"}
    lookup = given(PRODUCTS, "products.csv")
    found = every_set(given(frame), **LONG, **options, lookup=lookup, where="aisle not in fat")
    frame = frame.merge(PRODUCTS, how="left").query("aisle != 'fat'")
    shown = {"a": "Tea", "b": "Jam (b)", "c": "Jam (c)", "e": "a (e)", "g": "g"}
    frame = frame.assign(
        item=frame["sku"].map(shown),
        tag="aisle=" + frame["aisle"],
        worth=(frame["units"] * frame["cost"] * 0.5).fillna(0),
    )
    counts, values = Counter(), Counter()
    for _, rows in frame[frame["times"] > 0].groupby("order"):
        times = rows["times"].iloc[0]
        worth = rows.groupby("item")["worth"].sum().to_dict()
        for subset in subsets([*worth, *rows["tag"].dropna()]):
            counts[subset] += times
            values[subset] += times * sum(worth.get(item, 0) for item in subset)
    assert found.to_dict() == counts
    assert dict(zip(map(frozenset, found["items"]), found["value"], strict=True)) == dict(values)


@pytest.mark.parametrize("layout", ["table", "onehot", "baskets"])
def test_weighted_rows_equal_their_repeats_in_every_layout(given, layout):
    rng = np.random.default_rng(1)
    cells = {
        "table": rng.integers(0, 40, (60, 3)),
        "onehot": rng.integers(0, 2, (60, 3)),
        "baskets": rng.choice(list("pqrst"), (60, 3)),
    }
    frame = pd.DataFrame(cells[layout], columns=list("abc"))
    frame = frame.assign(n=rng.integers(0, 9, 60), town=rng.choice(["Ayr", "Ely"], 60))
    repeats = frame.loc[frame.index.repeat(frame["n"])].drop(columns="n")
    for options in ({}, {"check_share": 0.3}):
        options |= {"layout": layout, "tag": "town"}
        weighted = ts.read(given(frame), weight="n", **options)
        assert every_set(weighted).to_dict() == every_set(ts.read(repeats, **options)).to_dict()
    assert len(weighted) == pytest.approx(0.7 * len(repeats), abs=1)


def test_the_most_frequent_name_wins_and_options_take_either(given):
    frame = pd.DataFrame(
        {
            "order": [1, 2, 3, 4, 4],
            "sku": [7, 7, 7, 7, 8],
            "title": ["?", "Tea", None, "Tea", "Jam"],
        }
    )
    data = ts.read(given(frame), **LONG, name="title")
    assert data.item_counts() == {"Tea": 4, "Jam": 1}
    assert ts.basket_ids(data, ["Jam", 7]) == [4]


def test_nothing_of_the_kept_back_baskets_reaches_the_rest(given):
    rng = np.random.default_rng(2)
    table = pd.DataFrame({"age": rng.integers(18, 90, 80), "day": np.arange(80) // 10})
    later = table.assign(age=table["age"].where(table["day"] < 6, "1000"))
    later.loc[79, "age"] = "unknown"
    expected = ts.read(table[table["day"] < 6], layout="table").item_counts()
    for frame in (table, later.astype(str)):
        assert ts.read(given(frame), layout="table", check_where="day>=6").item_counts() == expected

    rows = [(1, "tea", "Tea", 1), (1, "jam", "Jam", 1), (2, "TEA", "Jam", 1), (2, "tea", "Jam", 2)]
    rows += [(n, "TEA", "Chai", 2) for n in (3, 4, 5)]
    frame = pd.DataFrame(rows, columns=["order", "sku", "title", "day"])
    data = ts.read(given(frame), **LONG, name="title", ignore_case=True, check_where="day=2")
    assert data.item_counts() == {"Tea": 1, "Jam": 1}
    assert ts.basket_ids(data, ["tea"]) == [1]


def test_a_row_of_blanks_is_a_basket_only_where_blanks_mark_absence(given):
    blanks = pd.DataFrame({"a": [1, None, None], "b": [None, None, 1]}, dtype="Int64")
    zeros = pd.DataFrame({"a": [1, None, 0], "b": [0, None, 1]}, dtype="Int64")
    assert [len(ts.read(given(frame))) for frame in (blanks, zeros)] == [3, 2]


def test_ids_do_not_become_a_one_hot_item(given):
    frame = pd.DataFrame({"order": [1, 2, 3], "tea": [2, 0, 1]})
    with pytest.raises(ts.UsageError, match='ignore="order"'):
        ts.read(given(frame), layout="onehot")


@pytest.mark.parametrize(
    ("column", "cell", "options", "cause"),
    [
        ("n", "-1", {"weight": "n"}, "not a whole number"),
        ("n", "1.5", {"weight": "n"}, "not a whole number"),
        ("n", None, {"weight": "n"}, "is blank"),
        ("n", "1e30", {"weight": "n"}, "above the limit"),
        ("n", "3", {"weight": "n"}, "the same basket has 2"),
        ("n", "£2", {"value": "n"}, "not a number"),
        ("n", "2,5", {"value": "n"}, "decimal_comma"),
        ("n", "soon", {"tag": "n>1"}, "not a number"),
    ],
)
def test_a_bad_cell_is_an_error_with_its_place(given, column, cell, options, cause):
    size = 30_000
    frame = pd.DataFrame({"order": np.arange(size) // 2, "sku": "a", "n": "2", "note": "x"})
    frame.loc[::1000, "note"] = "two\nlines"
    frame.loc[::7, "sku"] = "b"
    frame.loc[size - 3, column] = cell
    source = given(frame)
    place = f"row {size - 3}" if source is frame else f"line {size - 1 + size // 1000}"
    with pytest.raises(ts.DataError, match=f"{place}: .*{cause}"):
        ts.read(source, **LONG, where="sku=a", **options)


def test_a_lookup_counts_what_it_lacks_and_refuses_a_repeated_key(given):
    frame = orders(0)
    with pytest.warns(ts.DataWarning, match='lacks 1 item: "g"'):
        ts.read(frame, **LONG, lookup=given(PRODUCTS), name="title")
    with pytest.raises(ts.DataError, match=r'(line 9|row 7): the key "a" appears twice'):
        ts.read(frame, **LONG, lookup=given(pd.concat([PRODUCTS, PRODUCTS])), name="title")


@pytest.mark.parametrize(
    ("condition", "nearest"),
    [("town=Eli", '"Ely"'), ("town in ely,x", '"Ely"'), ("units>9", '"4"')],
)
def test_a_condition_that_keeps_no_row_names_the_nearest_values(given, condition, nearest):
    source = given(orders(0))
    with pytest.warns(ts.DataWarning, match=f"nearest values are {nearest}"):
        ts.read(source, **LONG, where=["price>0", condition])
    with pytest.raises(ts.DataError, match=f"nearest values are {nearest}"):
        ts.read(source, **LONG, check_where=condition)


def test_keeping_back_everything_is_an_error():
    with pytest.raises(ts.DataError, match="leaves none"):
        ts.read(orders(0), **LONG, check_where="price>0")
