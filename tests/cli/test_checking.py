"""The check options of every command that has them, beside a recount."""

import json
import math
import random

import pytest

LONG = ["--id", "order", "--item", "product"]
LATE = ["--check-where", "day>=8"]
COMMANDS = ["rules", "dependence", "bundles"]


def shop(seed, size, groups=("ab", "de", "fg", "hi")):
    chance = random.Random(seed)
    return [
        {item for item in chance.choice(groups) if chance.random() < 0.9}
        | {chance.choice("stuvwxyz")}
        for _ in range(size)
    ]


EARLY = shop(1, 600)
# d and e no longer go together, and g is gone.
LATER = shop(2, 300, ("ab", "ds", "et", "fu"))


def orders(tallyset, name, early=(), later=()):
    days = [(1, basket) for basket in early] + [(9, basket) for basket in later]
    rows = [f"o{at},{day},{item}\n" for at, (day, each) in enumerate(days) for item in sorted(each)]
    return tallyset.write(name, "order,day,product\n" + "".join(rows))


def count(items, least=None):
    return sum(len(basket & set(items)) >= (least or len(items)) for basket in LATER)


def findings(records):
    return [{key: each[key] for key in each if not key.startswith("check_")} for each in records]


@pytest.mark.parametrize("command", COMMANDS)
def test_the_columns_equal_a_recount(tallyset, command):
    source = [orders(tallyset, "early.csv", EARLY), *LONG]
    later = orders(tallyset, "later.csv", later=LATER)
    run = tallyset(command, *source, "--check", later, "--format", "jsonl")
    assert findings(run.records) == tallyset.records(command, *source)
    results = {}
    for record in run.records:
        items = record.get("items") or record["if"] + record["then"]
        results["".join(sorted(items))] = record["check_result"]
        assert record["check_count"] == count(items, 2 if command == "bundles" else None)
        if command == "rules" and count(record["if"]) and count(record["then"]):
            confidence = count(items) / count(record["if"])
            assert record["check_confidence"] == pytest.approx(confidence)
            assert record["check_lift"] == pytest.approx(confidence * 300 / count(record["then"]))
        elif command == "dependence":
            expected = 300 * math.prod(count(item) / 300 for item in items)
            assert record["check_expected"] == pytest.approx(expected)
    assert results["de"] == results["fg"] == "failed"
    assert results["ab"] == "held"
    held = [record["check_result"] for record in run.records].count("held")
    assert f"on 300 other baskets, {held} of {len(run.records)} held" in run.err


@pytest.mark.parametrize("command", [*COMMANDS, "recommend"])
def test_keeping_back_equals_a_second_file(tallyset, command):
    both = orders(tallyset, "both.csv", EARLY, LATER)
    early, later = orders(tallyset, "early.csv", EARLY), orders(tallyset, "later.csv", later=LATER)
    found = tallyset.records(command, both, *LONG, *LATE)
    assert found
    assert found == tallyset.records(command, early, *LONG, "--check", later)


@pytest.mark.parametrize("command", [*COMMANDS, "recommend"])
def test_the_kept_back_baskets_change_no_finding(tallyset, command):
    carts = ["--baskets", tallyset.write("carts.csv", "a\nd,s\n")] if command == "recommend" else []
    one, other = (
        tallyset.records(command, orders(tallyset, "both.csv", EARLY, later), *LONG, *LATE, *carts)
        for later in (LATER, shop(3, 2000, ("ad", "be", "pq")))
    )
    assert findings(one) == findings(other) != []


def test_the_kept_back_rows_change_no_bin(tallyset):
    def rules(last):
        rows = [(1, age, age < 25) for age in range(100)] * 3 + [(9, age, True) for age in last]
        text = "day,age,young\n" + "".join(f"{day},{age},{young}\n" for day, age, young in rows)
        table = [tallyset.write("table.csv", text), "--layout", "table", "--ignore", "day"]
        return tallyset.records("rules", *table, *LATE, "-c", 20)

    young, old = rules(range(20)), rules(range(500, 900))
    assert findings(young) == findings(old) != []
    assert {rule["check_count"] for rule in young} == {0, 20}


def test_a_share_is_kept_back_the_same_way_each_time(tallyset):
    source = tallyset.write("shop.jsonl", "".join(json.dumps(sorted(b)) + "\n" for b in EARLY))
    runs = [tallyset("rules", source, "--check-share", "20%", "-j", threads) for threads in (1, 2)]
    assert runs[0].raw == runs[1].raw
    assert "on 120 other baskets" in runs[0].err


@pytest.mark.parametrize("command", [*COMMANDS, "recommend", "report"])
def test_nothing_to_check_on_or_to_search_is_an_error(tallyset, command):
    source = [orders(tallyset, "both.csv", EARLY, LATER), *LONG, "-o", "out.txt"]
    for options, cause in [
        (["--check", orders(tallyset, "none.csv")], "no baskets"),
        (["--check-where", "day>=0"], "none to search"),
        (["--check-where", "day>=99"], "day>=99"),
        (["--check", "both.csv", *LATE], "only one"),
    ]:
        run = tallyset(command, *source, *options, status=None)
        assert run.status in (1, 2)
        assert cause in run.err
        assert not (tallyset.folder / "out.txt").exists()


def ages(tallyset, name, first, last):
    rows = [f"{age},{'old' if age > 60 else 'young'}\n" for age in range(first, last)] * 5
    return tallyset.write(name, "age,group\n" + "".join(rows))


@pytest.mark.parametrize("bins", [[], ["--bins", 2]])
def test_check_data_is_cut_at_the_bins_of_the_source(tallyset, bins):
    source = [ages(tallyset, "early.csv", 1, 81), "--layout", "table", *bins]
    later = ages(tallyset, "later.csv", 41, 80)
    (rule,) = tallyset.records(
        "rules", *source, "-c", 5, "--then", "group=old", "--min-confidence", 0.1, "--check", later
    )
    assert rule["check_count"] == 5 * len(range(61, 80))
    assert "never saw" not in tallyset("recommend", *source, "--baskets", later).err


@pytest.mark.parametrize("kind", [["--kind", "baskets"], ["-c", 1]])
def test_an_index_with_other_bins_is_no_check_data(tallyset, kind):
    later = ages(tallyset, "later.csv", 41, 80)
    tallyset("index", later, "--layout", "table", *kind, "-o", "later.tally")
    source = [ages(tallyset, "early.csv", 1, 81), "--layout", "table"]
    run = tallyset("rules", *source, "--check", "later.tally", status=2)
    assert '"age" in other ranges' in run.err
    tallyset("rules", later, "--layout", "table", "--check", "later.tally")


def test_an_index_keeps_nothing_back_even_with_its_data(tallyset):
    data = orders(tallyset, "all.csv", EARLY, LATER)
    tallyset("index", data, *LONG, "-c", 5, "-o", "all.tally")
    assert "keep back" in tallyset("rules", "all.tally", "--data", data, *LATE, status=2).err


def test_a_condition_that_empties_the_check_data_is_named(tallyset):
    source = [orders(tallyset, "all.csv", EARLY, LATER), *LONG, "--where", "day<8"]
    later = orders(tallyset, "later.csv", later=LATER)
    assert "day<8" in tallyset("rules", *source, "--check", later, status=1).err
