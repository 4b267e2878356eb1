"""Split cells, tags, names, lookups, weights and values, against tables prepared in pandas."""

import io
import random

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import tallyset as ts

LONG = {"id": "order", "item": "sku"}
SKUS = ["tea", "jam", "007", "rye bread", "café", "oats", "kefir"]
SEEDS = pytest.mark.parametrize("seed", range(3))


def random_orders(seed, orders=60):
    """A row for each order and product, shuffled. Tea and jam tend to go together."""
    rng = random.Random(seed)
    rows = []
    for order in range(orders):
        skus = rng.sample(SKUS[2:], rng.randint(1, 3)) + SKUS[:2] * (rng.random() < 0.4)
        about = {"order": order, "country": rng.choice(["FR", "ES", None]), "n": rng.randint(0, 9)}
        for sku in skus + skus[:1] * (rng.random() < 0.2):
            rows.append(about | {"sku": sku, "quantity": rng.randint(1, 4)})
    rng.shuffle(rows)
    return pd.DataFrame(rows)


def products(seed):
    """It lacks the last product."""
    rng = random.Random(seed)
    known = SKUS[:-1]
    return pd.DataFrame(
        {
            "sku": known,
            "title": [f"Finest {sku}" for sku in known],
            "aisle": [rng.choice("AB") for _ in known],
            "price": [rng.randint(1, 40) / 4 for _ in known],
        }
    )


def forms(frame, folder, name="table"):
    frame.to_csv(folder / f"{name}.csv", index=False)
    frame.to_parquet(folder / f"{name}.parquet")
    frame.to_excel(folder / f"{name}.xlsx", index=False)
    yield from (frame, pl.from_pandas(frame), pa.table(frame), frame.to_dict("list"))
    yield from (folder / f"{name}.{suffix}" for suffix in ("csv", "parquet", "xlsx"))


def all_sets(source, **options):
    return ts.mine(source, kind="frequent", min_count=1, **options).to_dict()


def baskets_of(orders, *columns):
    """Each order's values in these columns."""
    cells = orders.melt("order", columns, value_name="cell").dropna()
    return cells.groupby("order")["cell"].agg(list).tolist()


@SEEDS
@pytest.mark.parametrize("write", ["|".join, str, lambda skus: str(tuple(skus))])
def test_split_cells_equal_the_exploded_table(seed, write, tmp_path):
    lists = random_orders(seed).groupby("order")["sku"].agg(list).reset_index()
    lists["customer"] = lists["order"] % 7
    text = lists.assign(sku=lists["sku"].map(write))
    split = {"item": "sku", "split": "|" if "|" in "".join(text["sku"]) else ","}
    by_row = all_sets(lists.explode("sku"), **LONG)
    by_customer = all_sets(lists.explode("sku"), id="customer", item="sku")
    for source in forms(text, tmp_path):
        assert all_sets(source, **split) == by_row, source
        assert all_sets(source, id="customer", **split) == by_customer, source
    for cells in (text["sku"], text["sku"].tolist(), pl.from_pandas(text["sku"])):
        assert all_sets(cells, split=split["split"]) == by_row, cells


@SEEDS
def test_tags_equal_items_made_in_pandas(seed, tmp_path):
    orders = random_orders(seed)
    prepared = orders.assign(
        country="country=" + orders["country"],
        large=np.where(orders["order"] >= 30, "order>=30=yes", "order>=30=no"),
    )
    expected = all_sets(baskets_of(prepared, "sku", "country", "large"))
    for source in forms(orders, tmp_path):
        assert all_sets(source, tag=["country", "order>=30"], **LONG) == expected, source


@SEEDS
@pytest.mark.filterwarnings("ignore:.*lacks 1 item")
def test_a_lookup_equals_the_merged_table(seed, tmp_path):
    orders, catalogue = random_orders(seed), products(seed)
    merged = orders.merge(catalogue, how="left").query("aisle != 'A' and country in ['FR', 'ES']")
    prepared = merged.assign(title=merged["title"].fillna(merged["sku"]))
    prepared["aisle"] = "aisle=" + prepared["aisle"]
    expected = all_sets(baskets_of(prepared, "title", "aisle"))
    options = {"name": "title", "tag": "aisle", "where": ["aisle!=A", "country in FR,ES"], **LONG}
    lookups = list(forms(catalogue, tmp_path, "products"))
    for source, lookup in zip(forms(orders, tmp_path), lookups[seed:] + lookups, strict=False):
        assert all_sets(source, lookup=lookup, **options) == expected, (source, lookup)
    assert all_sets(orders, lookup=catalogue.set_index("sku"), **options) == expected


@SEEDS
def test_values_equal_sums_in_pandas(seed, tmp_path):
    catalogue = products(seed)
    merged = random_orders(seed).merge(catalogue)
    worth = merged.assign(worth=merged["quantity"] * merged["price"]).pivot_table(
        "worth", "order", "sku", "sum"
    )
    orders = merged[["order", "sku", "quantity"]]
    for source in forms(orders, tmp_path):
        sets = ts.mine(
            source, lookup=catalogue, value="quantity*price", kind="frequent", min_count=3, **LONG
        )
        assert len(sets) > 10
        assert sets["value"] == [worth[list(items)].dropna().sum().sum() for items in sets["items"]]


@SEEDS
def test_large_baskets_are_left_out_as_in_pandas(seed, tmp_path):
    orders = random_orders(seed)
    small = orders[orders.groupby("order")["sku"].transform("nunique") <= 2]
    expected = all_sets(small, **LONG)
    for source in forms(orders, tmp_path):
        assert all_sets(source, max_basket=2, **LONG) == expected, source
    lists = baskets_of(orders, "sku")
    one_hot = pd.crosstab(orders["order"], orders["sku"]) > 0
    for source in (lists, one_hot, one_hot.astype(pd.SparseDtype(bool, False))):
        assert all_sets(source, max_basket=2) == expected, source


def results_of(data):
    """Every command's answer."""
    index = ts.index(data, min_count=20)
    results = {
        kind: ts.mine(data, kind=kind, min_count=10)
        for kind in ("ndi", "free", "closed", "maximal", "frequent")
    }
    results |= {
        "top": ts.mine(data, top=12),
        "index": ts.mine(index, kind="frequent"),
        "query": ts.query(data, ["tea & !oats", "jam | kefir", "!tea"]),
        "query of the index": ts.query(index, ["tea & !oats", "oats & kefir & jam & café"]),
        "table": ts.table(data, "tea", "jam", "oats"),
        "explain": ts.explain(data, "tea", "jam", "oats"),
        "dependence": ts.dependence(data),
        "bundles": ts.bundles(data),
        "chosen rules": ts.rules(data),
        "negative rules": ts.rules(data, min_count=20, negative=True),
        "recommend": ts.recommend(data, [["tea"], ["oats", "kefir"]]),
        "sizes": ts.sizes(data, min_count=10).representations,
    }
    assert all(results.values())
    facts = ts.info(data)
    rows = {name: result.to_pandas().to_csv() for name, result in results.items()}
    return rows | {name: facts[name] for name in ("baskets", "occurrences", "most_frequent")}


@SEEDS
def test_weighted_baskets_equal_repeated_ones_in_every_command(seed, tmp_path):
    orders = random_orders(seed)
    baskets = orders.groupby("order").agg(sku=("sku", list), n=("n", "first"))
    repeated = baskets["sku"].repeat(baskets["n"]).tolist()
    expected = results_of(ts.read(repeated))
    assert results_of(ts.read(orders, weight="n", **LONG)) == expected
    assert results_of(ts.read(baskets, weight="n")) == expected
    one_hot = (pd.crosstab(orders["order"], orders["sku"]) > 0).assign(n=baskets["n"])
    for source in forms(one_hot, tmp_path):
        assert all_sets(source, layout="onehot", weight="n") == all_sets(repeated), source
    for source in forms(orders, tmp_path):
        assert all_sets(source, weight="n", **LONG) == all_sets(repeated), source


def test_features_of_new_rows_need_only_their_items():
    orders = random_orders(0).merge(products(0))
    sets = ts.mine(orders, weight="n", name="title", value="price", min_count=20, **LONG)
    held = sets.features(pd.DataFrame({"order": 1, "sku": ["tea", "jam"]})).toarray()[0]
    expected = [set(items) <= {"Finest tea", "Finest jam"} for items in sets["items"]]
    assert (held.tolist(), sum(expected)) == (expected, 3)


@pytest.mark.parametrize("weights", [[1, -1], [1, 1.5], [1, None], [1, 2]])
def test_a_bad_weight_in_a_frame_is_refused(weights):
    with pytest.raises(ts.DataError, match="weight"):
        ts.read(pd.DataFrame({"order": 1, "sku": ["tea", "jam"], "n": weights}), weight="n", **LONG)


@pytest.mark.parametrize(
    "text",
    [
        "tea,jam,tea\n1,0,0\n0,1,1\n",
        "tea,jam\n2,0\n0,3\n1,1\n",
        "tea,jam\n1,0\n,\n0,1\n",
        "tea,jam\n1,\n,\n,1\n",
    ],
)
def test_one_hot_frames_and_matrices_follow_the_rules_for_files(text):
    names = text.split()[0].split(",")
    frame = pd.read_csv(io.StringIO(text), dtype=float).set_axis(names, axis="columns")
    expected = ts.read(text.encode(), layout="onehot")
    for source, options in [(frame, {}), (frame.to_numpy(), {"labels": names})]:
        data = ts.read(source, layout="onehot", **options)
        assert (len(data), all_sets(data)) == (len(expected), all_sets(expected))
