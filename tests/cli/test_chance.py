"""`dependence` and `bundles` where basket size, and nothing else, makes items meet."""

import csv
import itertools
import json
import math
import sys
from pathlib import Path

import numpy as np
import pytest
from scipy import stats

ROOT = Path(__file__).resolve().parents[2]
sys.path.append(str(ROOT))
from bench import unrelated  # noqa: E402

SHOP = ROOT / "examples/shop.csv"


def write_rows(tallyset, rows, name="rows.jsonl"):
    return tallyset.write(name, "".join(json.dumps(row) + "\n" for row in rows))


def write_matrix(tallyset, matrix):
    return write_rows(tallyset, (np.flatnonzero(row).tolist() for row in matrix))


def by_items(records):
    return {frozenset(record["items"]): record for record in records}


def numbered(records):
    return {frozenset(map(int, record["items"])) for record in records}


def planted(tallyset, family="gamma rates", seed=0, share=0.03):
    random = np.random.default_rng(seed)
    matrix, groups = unrelated.plant(random, unrelated.FAMILIES[family](random, 3000), share)
    return write_matrix(tallyset, matrix), matrix, groups


def shop_rows():
    with SHOP.open(encoding="utf-8", newline="") as file:
        return list(csv.reader(file))


@pytest.mark.parametrize("family", unrelated.FAMILIES)
def test_unrelated_items_give_nothing(tallyset, family):
    seeds = 6
    false_runs = 0
    for seed in range(seeds):
        data = write_matrix(tallyset, unrelated.FAMILIES[family](np.random.default_rng(seed), 2000))
        false_runs += any(tallyset.records(command, data) for command in ("dependence", "bundles"))
    assert false_runs <= stats.binom.ppf(0.95, seeds, 0.05)
    if family not in ("independent", "table columns"):
        assert tallyset.records("dependence", data, "--chance", "independent")
        assert tallyset.records("bundles", data, "--chance", "independent")


def write_merged(tallyset, matrix):
    """Each distinct basket once, with its weight."""
    codes, weights = np.unique(matrix @ (1 << np.arange(matrix.shape[1])), return_counts=True)
    lines = (
        f"{' '.join(str(item) for item in range(20) if code >> item & 1)},{weight}\n"
        for code, weight in zip(codes.tolist(), weights.tolist(), strict=True)
        if code
    )
    data = tallyset.write("merged.csv", "items,weight\n" + "".join(lines))
    return [data, "--item", "items", "--split", " ", "--weight", "weight"]


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("family", unrelated.FEW_ITEMS)
def test_many_baskets_of_few_items_give_only_what_was_planted(tallyset, tmp_path, family, seed):
    random = np.random.default_rng(seed)
    matrix = unrelated.FEW_ITEMS[family](random, 300_000)
    data = write_merged(tallyset, matrix)
    tallyset("index", *data, "-c", 100, "-o", tmp_path / "few.tally")
    for source in (data, [tmp_path / "few.tally", "-c", 100]):
        assert not tallyset.records("dependence", *source)
        assert not tallyset.records("bundles", *source)
        assert not tallyset.records("rules", *source, "--prune", "insignificant")
    assert not tallyset.records("rules", *data)
    assert tallyset.records("dependence", *data, "--chance", "independent")

    # Some buyers of item 7 take item 8 in place of item 1.
    swaps = matrix[:, 7] & matrix[:, 1] & ~matrix[:, 8] & (random.random(len(matrix)) < 0.2)
    matrix[swaps, 1], matrix[swaps, 8] = False, True
    found = numbered(tallyset.records("dependence", *write_merged(tallyset, matrix)))
    assert {7, 8} in found


@pytest.mark.parametrize("family", unrelated.FAMILIES)
def test_planted_groups_come_back_whole(tallyset, family):
    data, _, groups = planted(tallyset, family, share=0.04)
    assert numbered(tallyset.records("bundles", data)) == set(groups)
    pairs = {frozenset(pair) for group in groups for pair in itertools.combinations(group, 2)}
    assert numbered(tallyset.records("dependence", data)) == pairs


def test_a_few_large_baskets_make_no_pair_dependent(tallyset):
    random = np.random.default_rng(1)
    sizes = random.choice([2, 2, 2, 20], 5000)
    data = write_rows(tallyset, (random.permutation(50)[:size].tolist() for size in sizes))
    run = tallyset("dependence", data, "--format", "jsonl")
    assert not run.records
    assert "1225 more sets; --chance independent" in run.err
    for options in (["--chance", "independent"], ["--correction", "none"], ["--df", 1]):
        records = tallyset.records("dependence", data, *options)
        assert len(records) == 1225
        assert "expected_for_size" not in records[0]


def test_the_findings_are_those_of_independence_less_the_ones_counted(tallyset):
    data, _, _ = planted(tallyset)
    run = tallyset("dependence", data, "--format", "jsonl")
    plain = by_items(tallyset.records("dependence", data, "--chance", "independent"))
    assert f"explains {len(plain) - len(run.records)} more sets" in run.err
    assert run.records
    for items, record in by_items(run.records).items():
        assert record["expected"] == plain[items]["expected"]
        assert plain[items]["p_corrected"] <= record["p_corrected"] <= 0.05
        assert record["count"] > record["expected_for_size"]


def test_no_unrelated_item_joins_a_related_pair(tallyset):
    data, _, groups = planted(tallyset, share=0.05)
    found = numbered(tallyset.records("dependence", data, "--all", "-c", 25, "--max-size", 3))
    assert any(len(items) == 3 for items in found)
    assert all(any(items <= group for group in groups) for items in found)


def test_sets_that_keep_apart(tallyset):
    everything = tallyset.records("dependence", SHOP, "-c", 20, "--border")
    apart = tallyset.records("dependence", SHOP, "-c", 20, "--direction", "apart")
    assert apart == [record for record in everything if record["count"] < record["expected"]]
    assert {"oat drink", "whole milk"} in [set(record["items"]) for record in apart]
    together = tallyset.records("dependence", SHOP, "-c", 20, "--border", "--direction", "together")
    assert together == [record for record in everything if record not in apart]


def test_a_table_for_people_shows_the_nearer_expectation(tallyset):
    data, _, _ = planted(tallyset)
    (record,) = tallyset.records("dependence", data, "--top", 1)
    heading, row = tallyset("dependence", data, "--top", 1, "--format", "table").lines
    shown = dict(zip(heading.split()[1:], map(float, row.split()[2:]), strict=True))
    assert record["expected_for_size"] > 1.1 * record["expected"]
    assert shown["expected"] == pytest.approx(record["expected_for_size"], rel=1e-3)
    assert shown["ratio"] == pytest.approx(record["count"] / shown["expected"], rel=1e-3)


def test_a_row_whose_count_is_near_chance_names_the_cell_that_stands_out(tallyset):
    data = tallyset.baskets("abc " * 25 + "ab ac bc - " * 10 + "a b c " * 55)
    options = ("-c", 1, "--all", "--min-size", 3, "--format", "table", "--chance", "independent")
    expected = 230 * (130 / 230) ** 3
    out = tallyset("dependence", data, *options).out
    assert f"none of a, b, c: 10 for {expected:.1f} expected" in out


@pytest.mark.parametrize("command", ["dependence", "bundles"])
@pytest.mark.parametrize(("items", "share"), [(16, 1), (14, 0.97)])
def test_items_in_nearly_every_basket_change_no_finding(tallyset, command, items, share):
    random = np.random.default_rng(1)
    rows = [
        row + [f"bag {item}" for item in range(items) if random.random() < share]
        for row in shop_rows()
    ]
    padded = by_items(tallyset.records(command, write_rows(tallyset, rows)))
    plain = by_items(tallyset.records(command, SHOP))
    if share == 1:
        assert padded == plain
    # Sizes are blurred and more pairs are tested, which a borderline finding may not survive.
    sure = {items for items, record in plain.items() if record.get("p_corrected", 0) < 1e-3}
    assert sure <= set(padded) <= set(plain)


def test_the_threshold_reaches_a_rare_item_that_is_asked_for(tallyset):
    random = np.random.default_rng(2)
    matrix = random.random((4000, 42)) < 0.3
    matrix[:, 40:] = False
    matrix[:12, 40:] = True
    matrix[12, 41] = True
    data = write_matrix(tallyset, matrix)
    assert not tallyset.records("dependence", data)
    assert numbered(tallyset.records("dependence", data, "--with", 40)) == {frozenset([40, 41])}


def test_too_many_larger_sets_are_left_out_with_a_warning(tallyset):
    matrix = np.random.default_rng(3).random((100, 200)) < 0.7
    matrix[:, 60] = np.arange(100) < 2
    matrix[:2] = True
    run = tallyset("dependence", write_matrix(tallyset, matrix), "--with", 60, "-q")
    assert "sets of more than 2 items were too many to test" in run.err


def test_the_values_of_one_column_are_no_finding(tallyset):
    rows = [("red", "small")] * 90 + [("blue", "large")] * 90 + [("red", "large")] * 5
    data = tallyset.write("t.csv", "colour,size\n" + "".join(f"{a},{b}\n" for a, b in rows))
    records = tallyset.records("dependence", data, "--layout", "table", "--border", "--all")
    assert len(records) == 4
    assert all(len({item.split("=")[0] for item in r["items"]}) == 2 for r in records)
    assert "expected_for_size" not in records[0]


def complete_linkage(strengths):
    """Joins the two groups whose weakest pair is strongest, for as long as any are all linked."""
    groups = [frozenset([item]) for item in set().union(*strengths)]
    while True:
        weakest = {
            (left, right): min(strengths.get(frozenset([a, b]), 0) for a in left for b in right)
            for left, right in itertools.combinations(groups, 2)
        }
        best = max(weakest, key=weakest.get, default=None)
        if best is None or weakest[best] == 0:
            return {group for group in groups if len(group) > 1}
        groups = [group for group in groups if group not in best] + [best[0] | best[1]]


@pytest.mark.parametrize("seed", range(4))
def test_bundles_equal_a_plain_grouping_of_the_dependent_pairs(tallyset, seed):
    random = np.random.default_rng(seed)
    themes = random.random((2500, 9)) < 0.04
    members = random.random((9, 30)) < 0.14
    matrix = (themes @ members) & (random.random((2500, 30)) < 0.7)
    matrix |= random.random((2500, 30)) < random.gamma(2, 0.03, (2500, 1))
    options = (
        write_matrix(tallyset, matrix),
        "-c",
        4,
        "--chance",
        ["sizes", "independent"][seed % 2],
    )
    counts = matrix.sum(axis=0)
    pairs, strengths = {}, {}
    for record in tallyset.records("dependence", *options, "--max-size", 2):
        pair = frozenset(map(int, record["items"]))
        pairs[pair] = record["count"], max(record["expected"], record.get("expected_for_size", 0))
        strength = (pairs[pair][0] - pairs[pair][1]) / np.sqrt(counts[list(pair)].prod())
        if strength >= 0.04:
            strengths[pair] = strength
    records = tallyset.records("bundles", *options)
    assert numbered(records) == complete_linkage(strengths)
    assert any(len(record["items"]) > 2 for record in records)

    scores = []
    for record in records:
        items = list(map(int, record["items"]))
        held = matrix[:, items].sum(axis=1)
        assert (record["count"], record["all"]) == ((held >= 2).sum(), (held == len(items)).sum())
        shares = counts[items] / len(matrix)
        fewer = (1 - shares).prod() * (1 + (shares / (1 - shares)).sum())
        assert record["expected"] == pytest.approx(len(matrix) * (1 - fewer))
        met, chance = np.sum(
            [pairs[frozenset(p)] for p in itertools.combinations(items, 2)], axis=0
        )
        assert record["pair_count"] * math.comb(len(items), 2) == pytest.approx(met)
        assert record["pair_expected"] * math.comb(len(items), 2) == pytest.approx(chance)
        assert record["pair_lift"] == pytest.approx(met / chance)
        scores.append((met - chance) / (len(items) - 1))
    assert scores == sorted(scores, reverse=True)


def test_options_select_from_the_bundles(tallyset):
    whole = tallyset.records("bundles", SHOP, "-j", 1)
    assert tallyset.records("bundles", SHOP, "-j", 5) == whole
    assert tallyset.records("bundles", SHOP, "--top", 3) == whole[:3]
    assert tallyset("bundles", SHOP, "--count").lines == [str(len(whole))]
    (pasta,) = tallyset.records("bundles", SHOP, "--with", "pasta")
    assert pasta in whole
    assert "tomato sauce" in pasta["items"]
    assert all(
        "pasta" not in r["items"] for r in tallyset.records("bundles", SHOP, "--without", "pasta")
    )
    assert "no bundle holds" in tallyset("bundles", SHOP, "--with", "pasta", "--with", "flour").err


@pytest.mark.parametrize("words", ["-", "a", "ab", "ab ab ab", "ab cd ef"])
def test_tiny_data_has_no_bundle(tallyset, words):
    run = tallyset("bundles", tallyset.baskets(words), "--format", "jsonl")
    assert not run.records
    assert "beyond chance" in run.err


def test_memory_follows_the_pairs_that_occur(tallyset):
    rows = [[item, item + 1] for item in range(0, 100_000, 2)] * 4
    data = write_rows(tallyset, rows)
    assert tallyset("bundles", data, "--count", "--memory-limit", "400M").lines == ["50000"]


def test_an_index_gives_the_findings_of_its_data(tallyset):
    data, _, _ = planted(tallyset, "wholesale")
    tallyset("index", data, "-c", 45, "--max-size", 3, "-o", "data.tally")
    request = ("--max-size", 3, "--all")
    on_data = tallyset.records("dependence", data, "-c", 45, *request)
    assert on_data
    assert tallyset.records("dependence", "data.tally", *request) == on_data

    exact = tallyset.records("bundles", data, "-c", 45)
    assert tallyset.records("bundles", "data.tally", "--data", data) == exact
    run = tallyset("bundles", "data.tally", "--format", "jsonl")
    assert "--data" in run.err
    for record, truth in zip(run.records, exact, strict=True):
        assert record["items"] == truth["items"]
        for name in ("count", "all"):
            lower, upper = record[f"{name}_lower"], record[f"{name}_upper"]
            assert lower <= truth[name] <= upper
            assert record[name] == (lower if lower == upper else None)
    assert {record["count"] is None for record in run.records} == {False, True}


def priced_orders(tallyset):
    """The shop's baskets as rows, where an item costs the length of its name."""
    rows = shop_rows()
    lines = (f'{at},"{item}",{len(item)}\n' for at, row in enumerate(rows) for item in row)
    path = tallyset.write("orders.csv", "order,item,price\n" + "".join(lines))
    return rows, (path, "--id", "order", "--item", "item", "--value", "price")


@pytest.mark.parametrize("command", ["dependence", "bundles"])
def test_findings_are_valued_and_ranked_by_value(tallyset, command):
    rows, source = priced_orders(tallyset)
    records = tallyset.records(command, *source)
    for record in records:
        shared = [set(row) & set(record["items"]) for row in rows]
        least = 2 if command == "bundles" else len(record["items"])
        assert record["value"] == sum(len("".join(held)) for held in shared if len(held) >= least)
    by_value = sorted(records, key=lambda record: -record["value"])
    assert by_value[:4] != records[:4]
    assert tallyset.records(command, *source, "--by", "value", "--top", 4) == by_value[:4]
    assert "--value" in tallyset(command, SHOP, "--by", "value", status=2).err


@pytest.mark.parametrize("command", ["dependence", "bundles"])
def test_findings_are_checked_on_other_baskets(tallyset, command):
    rows = shop_rows()
    early = write_rows(tallyset, rows[:2000], "early.jsonl")
    late = write_rows(tallyset, rows[2000:], "late.jsonl")
    records = tallyset.records(command, early, "--check", late, "--top", 4)
    assert len(records) == 4
    for record in records:
        least = 2 if command == "bundles" else len(record["items"])
        counted = sum(len(set(row) & set(record["items"])) >= least for row in rows[2000:])
        assert (record["check_count"], record["check_result"]) == (counted, "held")


@pytest.mark.parametrize("command", ["dependence", "bundles"])
def test_a_weight_counts_as_repeated_baskets(tallyset, command):
    rows = shop_rows()[:1200]
    lines = (f'{at},"{item}",{1 + at % 3}\n' for at, row in enumerate(rows) for item in row)
    path = tallyset.write("weighted.csv", "order,item,times\n" + "".join(lines))
    weighted = tallyset.records(
        command, path, "--id", "order", "--item", "item", "--weight", "times"
    )
    repeated = (row for at, row in enumerate(rows) for _ in range(1 + at % 3))
    assert weighted
    assert weighted == tallyset.records(command, write_rows(tallyset, repeated))


def test_an_index_of_version_1_names_the_ways_on(tallyset):
    old = ROOT / "tests/indexes/v1/ndi.tally"
    for command in ("dependence", "bundles"):
        error = tallyset(command, old, status=2).err
        assert "--data" in error
        assert "--chance independent" in error
        tallyset(command, old, "--chance", "independent")


def test_an_item_with_its_own_tag_is_no_finding(tallyset):
    lines = (f'{at},"{item}",{item[0]}\n' for at, row in enumerate(shop_rows()) for item in row)
    path = tallyset.write("tagged.csv", "order,item,initial\n" + "".join(lines))
    for command in ("dependence", "bundles"):
        records = tallyset.records(
            command, path, "--id", "order", "--item", "item", "--tag", "initial"
        )
        found = [set(record["items"]) for record in records]
        assert any({"pasta", "tomato sauce"} <= items for items in found)
        assert not any(
            f"initial={item[0]}" in items for items in found for item in items if "=" not in item
        )
