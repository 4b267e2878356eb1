"""What `rules` lists with no threshold: few rules, and true ones."""

import json
import random
import shlex
import sys
from collections import Counter
from pathlib import Path

import numpy as np
import pytest

ROOT = Path(__file__).resolve().parents[2]
sys.path.append(str(ROOT))
from bench import unrelated  # noqa: E402

SHOP = ROOT / "examples/shop.csv"


def sides(records):
    names = ("if", "if_not", "then", "then_not")
    return [tuple(frozenset(record[name]) for name in names) for record in records]


def write_rows(tallyset, rows):
    return tallyset.write("rows.jsonl", "".join(json.dumps(row) + "\n" for row in rows))


def write_matrix(tallyset, matrix):
    return write_rows(tallyset, (np.flatnonzero(row).tolist() for row in matrix))


@pytest.fixture
def plants(tallyset):
    """Three smells mean poison, the last of them rare. One more column says nearly the same."""
    chance = random.Random(0)
    lines = ["kind,smell,cap,stem,soil,ring"]
    for smell in chance.choices(
        ["none", "nut", "foul", "fish", "must"], [40, 20, 30, 9, 1], k=4000
    ):
        kind = "safe" if smell in ("none", "nut") else "poison"
        cap = kind[0] if chance.random() < 0.9 else chance.choice("sp")
        lines.append(",".join([kind, smell, cap, *chance.choices("abc", k=3)]))
    return [tallyset.write("plants.csv", "\n".join(lines) + "\n"), "--layout", "table"]


@pytest.mark.parametrize("family", unrelated.FAMILIES)
def test_unrelated_items_give_no_rule_and_planted_ones_no_padding(tallyset, family):
    false_runs = rules = 0
    for seed in range(5):
        chance = np.random.default_rng(seed)
        matrix = unrelated.FAMILIES[family](chance, 2000)
        false_runs += bool(tallyset.records("rules", write_matrix(tallyset, matrix)))
        matrix, groups = unrelated.plant(chance, matrix, 0.1)
        for rule in tallyset.records("rules", write_matrix(tallyset, matrix)):
            assert any(set(map(int, rule["if"] + rule["then"])) <= group for group in groups)
            rules += 1
    assert false_runs <= 1
    assert rules > 5 * 20


def test_basket_size_alone_makes_no_rule_from_data_or_an_index(tallyset):
    chance = random.Random(0)
    data = write_rows(
        tallyset, [chance.sample(range(30), chance.choice([2, 2, 2, 20])) for _ in range(2000)]
    )
    tallyset("index", data, "--kind", "frequent", "-c", 100, "--max-size", 2, "-o", "rows.tally")
    tested = ["-c", 100, "--max-size", 2, "--prune", "insignificant", "--count"]
    for source in (data, "rows.tally"):
        plain = tallyset("rules", source, *tested, "--chance", "independent").lines[0]
        run = tallyset("rules", source, *tested)
        assert (run.lines, int(plain) > 400) == (["0"], True)
        assert f"explains {plain} more rules; --chance independent" in run.err


def test_tested_rules_are_among_the_plain_ones(tallyset, plants):
    found = [
        set(sides(tallyset.records("rules", *plants, "-c", 20, "--prune", mode)))
        for mode in ("covered", "insignificant", "redundant")
    ]
    assert set() < found[0] < found[1] < found[2]


def test_a_few_rules_cover_an_outcome_with_its_rare_cause(tallyset, plants):
    asked = ["rules", *plants, "--then", "kind=poison", "--min-confidence", 1]
    found = tallyset.records(*asked, "--measures", "then_count")
    assert [rule["if"] for rule in found] == [["smell=foul"], ["smell=fish"], ["smell=must"]]
    assert sum(rule["new_count"] for rule in found) == found[0]["then_count"]
    assert tallyset.records(*asked, "--measures", "then_count", "--top", 2) == found[:2]


@pytest.mark.parametrize("option", ["--then", "--if", "--with", "--then-any", "--if-any"])
@pytest.mark.parametrize("more", ["", "--negative", "--max-then 2"])
def test_a_rare_item_that_is_asked_for_gets_its_rules(tallyset, plants, option, more):
    found = tallyset.records("rules", *plants, option, "smell=must", *more.split())
    assert found
    for rule in sides(found):
        assert "smell=must" in frozenset.union(*rule)


def test_each_head_gets_its_own_top(tallyset, plants):
    found = tallyset.records("rules", *plants, "--then-any", "smell=*", "--top", 1)
    assert Counter(Counter(rule["then"][0] for rule in found).values()) == {1: 5}
    assert min(rule["confidence"] for rule in found) < 0.1


def test_patterns_leave_out_items_but_those_asked_for(tallyset, plants):
    asked = ["--without-any", "s*=*", "--then", "smell=foul"]
    found = tallyset.records("rules", *plants, "-c", 50, *asked)
    assert {item.split("=")[0] for rule in found for item in rule["if"]} == {"kind", "cap", "ring"}
    assert "colour=*" in tallyset("rules", *plants, "--then-any", "colour=*", status=2).err


def test_two_values_of_a_column_are_no_rule(tallyset, plants):
    found = sides(tallyset.records("rules", *plants, "--negative"))
    assert any(if_not or then_not for _, if_not, _, then_not in found)
    for rule in found:
        body, head = ({item.split("=")[0] for item in a | b} for a, b in (rule[:2], rule[2:]))
        assert not body & head


@pytest.mark.parametrize("options", [[], ["--negative"], ["--then", "pasta"]])
@pytest.mark.parametrize(("items", "share"), [(16, 1), (14, 0.97)])
def test_nearly_constant_items_change_no_rule(tallyset, options, items, share):
    chance = random.Random(1)
    lines = [
        line + "".join(f",bag {item}" for item in range(items) if chance.random() < share) + "\n"
        for line in SHOP.read_text(encoding="utf-8").splitlines()
    ]
    expected = sides(tallyset.records("rules", SHOP, *options))
    data = tallyset.write("padded.csv", "".join(lines))
    assert expected
    assert sides(tallyset.records("rules", data, *options)) == expected


def test_a_family_of_variants_gets_a_rule_or_two_for_each(tallyset):
    chance = random.Random(0)
    herbs = [[herb for herb in "abcdef" if chance.random() < 0.92] for _ in range(250)]
    others = [chance.sample(range(40), 5) for _ in range(8000)]
    data = write_rows(tallyset, herbs + [[f"x{item}" for item in row] for row in others])
    heads = Counter(rule["then"][0] for rule in tallyset.records("rules", data))
    assert (sorted(heads), max(heads.values())) == (list("abcdef"), 2)
    assert len(tallyset.records("rules", data, "--prune", "redundant")) > 60


def test_the_default_confidence_gives_way_when_no_true_rule_has_it(tallyset):
    data = tallyset.baskets(" ".join(["ab"] * 40 + ["ac", "bd"] * 80 + ["cd", "ce", "de"] * 2000))
    options = ["rules", data, "--format", "jsonl", "--without-any", "c", "--without-any", "d"]
    run = tallyset(*options)
    assert [rule["confidence"] for rule in run.records] == pytest.approx([1 / 3] * 2)
    assert "no --min-confidence" in run.err
    assert not tallyset(*options, "--min-confidence", 0.5).records


def test_a_toy_file_gets_the_command_for_its_plain_rules(tallyset):
    run = tallyset("rules", tallyset.baskets("abc ab ab ac d"))
    assert (run.rows, "no rule beats chance" in run.err) == ([], True)
    advice = run.err.split("plain rules: tallyset ")[1].splitlines()[0]
    assert tallyset(*shlex.split(advice)).rows


def test_a_row_for_people_has_the_count_chance_and_their_ratio(tallyset):
    rule = tallyset.records("rules", SHOP, "--top", 1)[0]
    assert rule["expected"] == pytest.approx(rule["count"] / rule["lift"])
    heading, row = tallyset("rules", SHOP, "--top", 1, "--format", "table").lines
    shown = dict(zip(heading.split()[::-1], row.split()[::-1], strict=False))
    assert float(shown["expected"]) == pytest.approx(rule["expected_for_size"], rel=1e-3)
    assert float(shown["ratio"]) == pytest.approx(
        rule["count"] / float(shown["expected"]), rel=1e-3
    )


def test_the_best_rules_need_no_threshold(tallyset):
    chance = random.Random(0)
    rows = [chance.sample(range(80), 40) + [80, 81] * (row % 3 == 0) for row in range(300)]
    best = ["-c", 1, "--top", 2, "--min-confidence", 0, "--memory-limit", "64M"]
    for measure in ("chi2", "fisher_p", "leverage"):
        found = tallyset.records("rules", write_rows(tallyset, rows), *best, "--by", measure)
        assert [{*map(int, rule["if"] + rule["then"])} for rule in found] == [{80, 81}] * 2


def test_rules_are_checked_on_other_baskets(tallyset):
    data = tallyset.baskets(" ".join(["ab"] * 60 + ["cd"] * 60))
    other = tallyset.baskets("ab ab a c", "other.jsonl")
    (rule,) = tallyset.records("rules", data, "--then", "b", "--check", other)
    assert (rule["check_count"], rule["check_lift"]) == (2, pytest.approx(4 / 3))


@pytest.fixture
def orders(tallyset):
    """Swedes buy rye and the few Poles buy dill. Tea goes with cups, and gold with rings."""
    chance = random.Random(0)
    lines = ["order,country,product,price"]
    for order in range(3000):
        (country,) = chance.choices(["UK", "Sweden", "Poland"], [900, 94, 6])
        products = [f"p{number}" for number in chance.sample(range(40), 3)]
        for product, fans in [("rye", "Sweden"), ("dill", "Poland")]:
            products += [product] * (chance.random() < (0.8 if country == fans else 0.02))
        products += chance.choices([[], ["tea", "cup"], ["gold", "ring"]], [88, 10, 2])[0]
        lines += [f"{order},{country},{one},{100 if one == 'gold' else 1}" for one in products]
    data = tallyset.write("orders.csv", "\n".join(lines) + "\n")
    return ["rules", data, "--id", "order", "--item", "product"]


def test_what_sets_each_country_apart(tallyset, orders):
    asked = ["--tag", "country", "--then-any", "country=*", "--top", 3]
    run = tallyset(*orders, *asked, "--format", "jsonl")
    assert "1 item of --then-any got no rule" in run.err
    assert [(rule["if"], rule["then"]) for rule in run.records] == [
        (["rye"], ["country=Sweden"]),
        (["dill"], ["country=Poland"]),
    ]


def test_rules_rank_by_value(tallyset, orders):
    valued = [*orders, "--value", "price", "-c", 20]
    every = tallyset.records(*valued)
    for rule in every:
        assert rule["value"] == rule["count"] * sum(
            100 if item == "gold" else 1 for item in rule["if"] + rule["then"]
        )
    ranked = sorted(every, key=lambda rule: -rule["value"])
    assert "gold" in ranked[0]["if"] + ranked[0]["then"]
    assert tallyset.records(*valued, "--by", "value", "--top", 3) == ranked[:3]
    each = tallyset.records(
        *valued, "--by", "value", "--top", 1, "--then-any", "cup", "--then-any", "ring"
    )
    assert [(rule["if"], rule["then"]) for rule in each] == [
        (["gold"], ["ring"]),
        (["tea"], ["cup"]),
    ]
    assert "--value" in tallyset(*orders, "--by", "value", status=2).err
