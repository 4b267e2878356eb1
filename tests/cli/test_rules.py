import math
import random

import pytest
from scipy import stats

T = "abc ab ab ac d"


def spell(record):
    def side(name):
        return "".join(record[name]) + "".join("!" + item for item in record[name + "_not"])

    return f"{side('if')}>{side('then')}"


def rules(tallyset, source, options):
    records = tallyset.records("rules", source, *options.split())
    return {spell(record): record["confidence"] for record in records}


def two_by_two(tallyset, both, only_x, only_y, neither):
    words = ["xy"] * both + ["x"] * only_x + ["y"] * only_y + ["-"] * neither
    options = ["-c", 1, "--min-confidence", 0, "--prune", "none", "--then", "y"]
    (rule,) = tallyset.records(
        "rules", tallyset.baskets(" ".join(words)), *options, "--measures", "all"
    )
    return rule


def test_confidence_is_compared_on_counts(tallyset):
    data = tallyset.baskets("xy xy xy xy x z")
    assert rules(tallyset, data, "-c 1 --min-confidence 0.8") == {"x>y": 0.8, "y>x": 1}


def test_rules_come_from_closed_sets(tallyset):
    tallyset("index", tallyset.baskets(T), "--kind", "closed", "-c", 2, "-o", "t.tally")
    assert rules(tallyset, "t.tally", "--min-confidence 0.6") == {"a>b": 0.75, "b>a": 1, "c>a": 1}
    assert tallyset("rules", "t.tally", "--negative", status=2).err.endswith("add --data\n")
    negative = "-c 2 --negative --prune none"
    assert rules(tallyset, "t.tally", negative + " --data baskets.jsonl") == rules(
        tallyset, "baskets.jsonl", negative
    )


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ("--min-confidence 1", "b>a c>a"),
        ("--min-confidence 1 --prune none", "b>a c>a bc>a"),
        ("--prune none", "a>b b>a a>c c>a c>b ac>b bc>a"),
        ("--prune none --max-then 2", "a>b b>a a>c c>a c>b ac>b bc>a c>ab"),
        ("--prune none --then c", "a>c"),
        ("--prune none --if c --if a", "ac>b"),
        ("--prune none --negative --min-confidence 1 --if d --max-size 2", "d>!a d>!b d>!c !d>a"),
        ("--top 2", "a>b b>a"),
        ("--top 1 --by confidence", "b>a"),
    ],
)
def test_small_example(tallyset, options, expected):
    assert set(rules(tallyset, tallyset.baskets(T), "-c 1 " + options)) == set(expected.split())


def test_no_rules_is_a_header_and_a_hint(tallyset):
    run = tallyset("rules", tallyset.baskets(T), "-s", 0.99)
    assert run.lines == ["if,then,if_not,then_not,count,support,confidence,lift"]
    assert "4 of 5" in run.err


def test_a_huge_shared_basket_has_only_its_pairs_as_rules(tallyset):
    data = tallyset.write("big.dat", (" ".join(map(str, range(40))) + "\n") * 2 + "99\n")
    assert tallyset("rules", data, "-c", 1, "--count").lines == [str(40 * 39)]
    run = tallyset("rules", data, "-c", 1, "--prune", "none", "--memory-limit", "32M", status=3)
    assert "memory" in run.err


def test_without_a_threshold_one_is_chosen_and_named(tallyset):
    run = tallyset("rules", tallyset.baskets(" ".join([T] * 30 + ["ef"] * 9)), "--format", "jsonl")
    assert "chosen" in run.err
    assert [spell(rule) for rule in run.records[:2]] == ["f>e", "e>f"]
    strengths = [rule["chi2"] for rule in run.records]
    assert strengths == sorted(strengths, reverse=True)


def test_a_chosen_threshold_stays_below_many_tied_items(tallyset):
    data = tallyset.write("pairs.dat", "".join(f"{n} {2000 + n}\n" for n in range(2000)) * 6)
    assert tallyset("rules", data, "--count").lines == ["4000"]


def test_negative_rules_find_an_exclusion_and_no_padding(tallyset):
    chance = random.Random(1)
    words = [
        chance.choice(["x", "y", "ab", "-"]) + "".join(i for i in "pqrs" if chance.random() < 0.05)
        for _ in range(800)
    ]
    data = tallyset.baskets(" ".join(word.replace("-", "") or "-" for word in words))
    found = rules(tallyset, data, "-c 20 --negative --chance independent")
    assert {"x>!y", "y>!x", "a>b"} <= set(found)
    assert not any(item in rule for rule in found for item in "pqrs")


def test_known_statistics(tallyset):
    rule = two_by_two(tallyset, 8, 2, 2, 8)
    assert (rule["lift"], rule["chi2"], rule["odds_ratio"]) == (1.6, 7.2, 16)
    assert rule["fisher_p"] == pytest.approx(0.0115071, rel=1e-5)
    assert rule["fisher_two_sided"] == pytest.approx(0.0230141, rel=1e-5)


@pytest.mark.parametrize("seed", range(60))
def test_measures_equal_scipy_and_their_definitions(tallyset, seed):
    chance = random.Random(seed)
    cells = [chance.randint(1, chance.choice([4, 40, 900])) for _ in range(4)]
    rule = two_by_two(tallyset, *cells)
    table = [cells[:2], cells[2:]]
    n = sum(cells)
    both, x, y = cells[0] / n, (cells[0] + cells[1]) / n, (cells[0] + cells[2]) / n
    expected = {
        "count": cells[0],
        "if_count": cells[0] + cells[1],
        "then_count": cells[0] + cells[2],
        "support": both,
        "if_support": x,
        "then_support": y,
        "confidence": both / x,
        "lift": both / x / y,
        "leverage": both - x * y,
        "conviction": (1 - y) / (1 - both / x),
        "zhang": (both - x * y) / max(both * (1 - x), x * (y - both)),
        "jaccard": both / (x + y - both),
        "certainty": (both / x - y) / (1 - y),
        "kulczynski": (both / x + both / y) / 2,
        "chi2": stats.chi2_contingency(table, correction=False).statistic,
        "odds_ratio": stats.fisher_exact(table).statistic,
        "mutual_information": stats.entropy([x, 1 - x])
        + stats.entropy([y, 1 - y])
        - stats.entropy(cells),
    }
    assert {name: rule[name] for name in expected} == pytest.approx(expected, rel=1e-9, abs=1e-12)
    for name, side in [("fisher_p", "greater"), ("fisher_two_sided", "two-sided")]:
        p = stats.fisher_exact(table, alternative=side).pvalue
        assert rule[name] == pytest.approx(p, rel=1e-9, abs=1e-300)


def test_p_values_below_the_range_of_a_double_keep_their_order(tallyset):
    # The rarer pair is the tighter one, so ties broken by count would give the other order.
    data = tallyset.baskets(
        " ".join(["ab"] * 1500 + ["cd"] * 1600 + ["c", "d"] * 300 + ["-"] * 9000)
    )
    found = tallyset.records("rules", data, "-c", 1, "--by", "fisher_p")
    assert [rule["fisher_p"] for rule in found] == [0] * 4
    assert [rule["count"] for rule in found] == [1500, 1500, 1600, 1600]


def test_undefined_and_infinite_values_have_one_spelling(tallyset):
    data = tallyset.baskets("abc ab ac a")
    options = ["rules", data, "-c", 1, "--prune", "none", "--if", "b", "--max-size", 2]
    options += ["--measures", "conviction,odds_ratio"]
    assert tallyset(*options).rows[0]["conviction"] == ""
    assert tallyset.records(*options)[0]["conviction"] is None
    tallyset.baskets("ab ab a -")
    assert float(tallyset(*options).rows[0]["conviction"]) == math.inf
    assert tallyset.records(*options)[0]["odds_ratio"] is None


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--min-confidence 80", "80%"),
        ("--min-lift -1", "--min-lift"),
        ("--max-then 0", "--max-then"),
        ("--then a --then b", "--max-then 2"),
        ("--if a --then a", "both"),
        ("--then a --without a", "--without"),
        ("--then apple", "apple"),
        ("--max-negated 2", "--negative"),
        ("--alpha 0.01", "--prune insignificant"),
        ("--by height", "leverage"),
        ("--prune most", "redundant"),
        ("--top 0", "--top"),
    ],
)
def test_bad_requests_name_their_cause(tallyset, options, cause):
    run = tallyset("rules", tallyset.baskets(T), "-c", 1, *options.split(), status=2)
    assert cause in run.err
    assert not run.out
