import random

import pytest

T = "abc ab ab ac d"
ORDERS = "order,product\n1,tea\n1,jam\n2,tea\n2,jam\n3,tea\n4,rye\n"
LONG = ["--id", "order", "--item", "product"]


def suggestions(records):
    return [(r["basket"], r["rank"], "".join(r["if"]), r["item"]) for r in records]


@pytest.mark.parametrize("stored", [False, True])
def test_small_example(tallyset, stored):
    source = tallyset.baskets(T)
    if stored:
        tallyset("index", source, "-c", 1, "-o", source := "t.tally")
    carts = tallyset.baskets("a b bc c d", "carts.jsonl")
    found = tallyset.records("recommend", source, "-c", 1, "--baskets", carts)
    assert suggestions(found) == [
        (1, 1, "a", "b"),
        (1, 2, "a", "c"),
        (2, 1, "b", "a"),
        (3, 1, "b", "a"),
        (4, 1, "c", "a"),
    ]
    assert [rule["confidence"] for rule in found] == [0.75, 0.5, 1, 1, 1]


def test_without_baskets_each_item_stands_alone(tallyset):
    found = tallyset.records("recommend", tallyset.baskets(T), "--top", 1, "-c", 1)
    assert [(rule["if"], rule["item"]) for rule in found] == [
        (["a"], "b"),
        (["b"], "a"),
        (["c"], "a"),
    ]


@pytest.mark.parametrize("carts", ["a\n", "a\nd\n", "a,d\n", "a,d\nd,nail\n", '["a"]\n'])
def test_a_few_baskets_need_no_layout(tallyset, carts):
    found = tallyset.records(
        "recommend", tallyset.baskets(T), "-c", 1, "--top", 1, "--baskets", "-", stdin=carts
    )
    assert suggestions(found) == [(1, 1, "a", "b")]


def test_unknown_items_are_named_even_when_quiet(tallyset):
    run = tallyset("recommend", tallyset.baskets(T), "-q", "--baskets", "-", stdin="a,nail\n")
    assert '"nail"' in run.err


@pytest.mark.parametrize("stored", [False, True])
def test_baskets_may_be_orders_or_plain_lines(tallyset, stored):
    source = [tallyset.write("orders.csv", ORDERS), *LONG]
    if stored:
        tallyset("index", *source, "-c", 1, "-o", "shop.tally")
        source = ["shop.tally"]
    source += ["--by", "confidence"]
    orders = tallyset.write("new.csv", "order,product\nA7,rye\nB2,jam\n")
    (found,) = tallyset.records("recommend", *source, "--baskets", orders)
    assert (found["basket"], found["id"], found["item"]) == (2, "B2", "tea")
    plain = tallyset.write("plain.csv", "rye\njam,rye\n")
    assert suggestions(tallyset.records("recommend", *source, "--baskets", plain)) == [
        (2, 1, "jam", "tea")
    ]
    wrong = tallyset.write("wrong.csv", "cart,thing\n1,nail\n")
    run = tallyset("recommend", *source, "--baskets", wrong, status=None)
    assert run.status in (1, 2)
    assert "order" in run.err


def shop(seed, baskets):
    """x follows a, and y follows b."""
    chance = random.Random(seed)
    groups = ["ax", "by", "c", "c", "cd", "e", "f", "g"]
    return " ".join(
        "".join(set(chance.choice(groups) + chance.choice("cdefgh"))) for _ in range(baskets)
    )


def test_the_default_is_a_score_that_serves_every_basket(tallyset):
    source, carts = tallyset.baskets(shop(1, 400)), tallyset.baskets("a ab ? -", "carts.jsonl")
    found = tallyset.records("recommend", source, "--baskets", carts, "--top", 2)
    assert [record["basket"] for record in found] == [1, 1, 2, 2, 3, 3, 4, 4]
    assert suggestions(found)[0] == (1, 1, "a", "x")
    assert {(body, item) for _, _, body, item in suggestions(found)[2:4]} == {
        ("a", "x"),
        ("b", "y"),
    }
    assert suggestions(found)[4] == (3, 1, "", "c")
    assert found[4]["score"] == found[4]["support"]
    for choice in (["-c", 1], ["--by", "confidence"], ["--min-confidence", 0.5]):
        by_rule = tallyset.records("recommend", source, "--baskets", carts, *choice)
        assert {record["basket"] for record in by_rule} == {1, 2}
        assert "score" not in by_rule[0]


def test_an_index_gives_a_score_on_request(tallyset):
    source = tallyset.baskets(shop(1, 400))
    tallyset("index", source, "-c", 5, "-o", "shop.tally")
    assert "--by score" in tallyset("recommend", "shop.tally").err
    found = tallyset.records("recommend", "shop.tally", "--by", "score")
    assert found == tallyset.records("recommend", source, "-c", 5, "--by", "score")
    assert "score" in found[0]
    assert "--min-lift" in tallyset("recommend", source, "--by=score", "--min-lift=2", status=2).err


def test_the_hit_rates_are_one_record(tallyset):
    source = tallyset.baskets(shop(1, 400))
    # Only the first two can be found, and a basket of one item hides none.
    later = tallyset.baskets("ax by ?! #% a", "later.jsonl")
    assert tallyset.records("recommend", source, "--check", later, "--top", 1) == [
        {"baskets": 4, "hit_rate": 0.5, "best_seller_hit_rate": 0, "coverage": 0.3}
    ]
    run = tallyset("recommend", source, "--check", later, "--baskets", later, "--top", 1)
    assert len(run.rows) == 5
    assert "hidden item in 50% of 4 other baskets" in run.err


def test_check_data_that_cannot_serve_is_refused(tallyset):
    source = tallyset.baskets(T)
    tallyset("index", source, "-c", 1, "-o", "t.tally")
    for other, status, cause in [
        (tallyset.write("empty.csv", ""), 1, "no baskets"),
        (tallyset.baskets("a b", "single.jsonl"), 1, "two or more items"),
        ("t.tally", 2, "only counts"),
    ]:
        assert cause in tallyset("recommend", source, "--check", other, status=status).err
    tallyset("recommend", source, "--check", "single.jsonl", "-o", "single.jsonl", status=2)


def test_the_output_never_replaces_the_baskets(tallyset):
    carts = tallyset.write("carts.csv", "a\n")
    tallyset("recommend", tallyset.baskets(T), "--baskets", carts, "-o", carts, status=2)
    assert carts.read_text() == "a\n"


@pytest.mark.parametrize(
    ("carts", "status", "cause"),
    [
        ("order,product\n7,tea\n7,jam\n", 2, '"store"'),
        ("order,product,store\n7,tea,a\n7,jam,a,a,a\n8,tea,b\n", 1, "line 3"),
    ],
)
def test_faulty_orders_are_not_taken_for_a_basket_a_line(tallyset, carts, status, cause):
    source = tallyset.write("orders.csv", "order,product,store\n1,tea,a\n1,jam,a\n2,rye,b\n")
    tallyset.write("carts.csv", carts)
    arguments = [source, *LONG, "--tag", "store", "--baskets", "carts.csv"]
    assert cause in tallyset("recommend", *arguments, status=status).err


def test_orders_of_unknown_items_keep_their_ids(tallyset):
    source = [tallyset.write("orders.csv", ORDERS), *LONG, "--top", 1]
    carts = tallyset.write("carts.csv", "order,product\nA7,nail\nA7,screw\n")
    found = tallyset.records("recommend", *source, "--baskets", carts)
    assert [record["id"] for record in found] == ["A7"]


def test_a_faulty_one_hot_file_is_not_taken_for_a_basket_a_line(tallyset):
    source = tallyset.write("shop.csv", "tea,jam,rye\n1,1,0\n0,1,1\n")
    carts = tallyset.write("carts.csv", "tea,jam,rye\n1,0,0\n0,maybe,1\n")
    assert "maybe" in tallyset("recommend", source, "--baskets", carts, status=1).err
