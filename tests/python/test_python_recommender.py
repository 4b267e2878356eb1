"""A Recommender as a service, and results that are checked afterwards."""

import pickle
import random
from concurrent.futures import ThreadPoolExecutor

import pandas as pd
import pytest

import tallyset as ts


def shop(seed, size=400):
    chance = random.Random(seed)
    groups = [["tea", "jam"], ["gin", "tonic", "lime"], ["rye"], ["oil"], [7, 8]]
    extras = ["milk", "eggs", "soap", "rice", "salt", "figs"]
    return [[*chance.choice(groups), *chance.sample(extras, 2)] for _ in range(size)]


def orders(baskets):
    rows = [(f"o{at}", str(item)) for at, basket in enumerate(baskets) for item in basket]
    return pd.DataFrame(rows, columns=["order", "product"])


RANKINGS = pytest.mark.parametrize("options", [{}, {"min_count": 5}, {"by": "count"}])


@RANKINGS
def test_one_basket_gets_what_it_would_among_many(options):
    recommender = ts.Recommender(shop(1), **options)
    carts = [["tea"], [" gin ", "lime", "gin"], [7], ["nails", "tea"], [], ["jam", None]]
    many = recommender.recommend(carts, top=3)
    for number, cart in enumerate(carts, 1):
        rows = [row._replace(basket=1) for row in many if row.basket == number]
        one = recommender.recommend([cart], top=3)
        assert list(one) == rows
        assert one.basket_ids == [0] * len(rows)
        assert one.unknown == (("nails",) if "nails" in cart else ())
        assert recommender.suggest(filter(None, cart), 3) == [
            (*row.item, getattr(row, one.by), row.if_, row.count, row.confidence, row.lift)
            for row in rows
        ]
    assert recommender.suggest([7])[0].item == 8


def test_a_wrong_basket_or_top_is_named():
    recommender = ts.Recommender(shop(1))
    with pytest.raises(ts.DataError, match="list of items"):
        recommender.suggest("tea")
    with pytest.raises(ts.DataError, match=r"2\.5"):
        recommender.suggest([2.5])
    for top in (0, -1, "3", True):
        with pytest.raises(ts.UsageError, match="top"):
            recommender.suggest(["tea"], top)
    assert len(recommender.suggest(["tea"], None)) == 14


@RANKINGS
def test_a_pickle_reads_tables_as_its_source_did(options):
    recommender = ts.Recommender(orders(shop(1)), id="order", item="product", **options)
    copy = pickle.loads(pickle.dumps(recommender))
    carts = orders([["tea"], ["gin"]])
    assert list(copy.recommend(carts)) == list(recommender.recommend(carts))
    assert copy.recommend(carts, top=1).basket_ids == ["o0", "o1"]
    assert list(copy.check(orders(shop(2)))) == list(recommender.check(orders(shop(2))))


def test_threads_share_a_recommender():
    recommender, carts = ts.Recommender(shop(1)), [basket[1:] for basket in shop(2, 300)]

    def serve(_):
        return [recommender.suggest(cart) for cart in carts], list(recommender.recommend(carts))

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(serve, range(8))) == [serve(0)] * 8


def test_hit_rates_by_every_route():
    later = [["tea", "jam"], [7, 8], ["tea"], ["nails", "glue"]]
    rates = ts.recommend(shop(1), check=later, top=1)
    assert (rates.baskets, rates.hit_rate, rates.best_seller_hit_rate) == (3, 2 / 3, 0)
    assert rates.columns == ["baskets", "hit_rate", "best_seller_hit_rate", "coverage"]
    assert list(ts.Recommender(shop(1)).check(later, top=1)) == list(rates)
    assert list(ts.recommend(shop(1), [["tea"]], top=1).check(later)) == list(rates)
    assert list(ts.recommend(shop(1), [["tea"]], top=1, check=later).checked) == list(rates)
    with pytest.raises(ts.DataError, match="no basket"):
        ts.recommend(shop(1), check=[])
    with pytest.raises(ts.UsageError, match="give the baskets"):
        ts.Recommender(shop(1)).check()


def test_baskets_that_reading_keeps_back():
    early, later = shop(1), shop(2, 100)
    both = orders(early + later).assign(at=lambda frame: frame["order"].str[1:].astype(int))
    columns = {"id": "order", "item": "product"}
    expected = list(ts.recommend(orders(early), check=orders(later), **columns))
    assert list(ts.recommend(both, check_where="at>=400", **columns)) == expected
    assert list(ts.Recommender(both, check_where="at>=400", **columns).check()) == expected
    assert ts.recommend(early, check_share="25%").baskets == 100
    rules = ts.rules(both, check_where="at>=400", **columns)
    afterwards = ts.rules(orders(early), **columns).check(orders(later))
    assert (list(rules), rules.checked) == (list(afterwards), afterwards.checked)
    assert rules.summary == afterwards.summary == rules.check(orders(later)).summary


def test_carts_need_no_weights():
    weighted = orders(shop(1)).assign(times=2)
    recommender = ts.Recommender(weighted, id="order", item="product", weight="times")
    repeated = ts.Recommender(orders(shop(1) * 2), id="order", item="product")
    carts = orders([["tea"], ["gin", "milk"]])
    assert list(recommender.recommend(carts)) == list(repeated.recommend(carts))


def test_findings_are_checked_afterwards_on_any_source(tmp_path):
    later = [[item for item in basket if item != "jam"] for basket in shop(2)]
    rules = ts.rules(orders(shop(1)), id="order", item="product", min_count=40, max_size=2)
    checked = rules.check(orders(later))
    assert "check_count" not in rules.columns
    for rule in checked:
        wanted = {*rule.if_, *rule.then}
        assert rule.check_count == sum(wanted <= set(map(str, basket)) for basket in later)
        assert (rule.check_result == "held") == ("jam" not in wanted)
    assert checked.checked["held"] == len(rules) - 2
    assert checked.check_summary.startswith(
        f"on 400 other baskets, {len(rules) - 2} of {len(rules)}"
    )

    orders(later).to_csv(tmp_path / "later.csv", index=False)
    for same in (tmp_path / "later.csv", later, ts.read(later), ts.index(later, min_count=1)):
        assert checked.check(same)["check_count"] == checked["check_count"]

    found = ts.dependence(shop(1), min_count=40, chance="independent").check(later)
    (gin,) = (row for row in found if row.items == ("gin", "tonic"))
    count = sum("gin" in basket for basket in later)
    assert (gin.check_count, gin.check_expected) == (count, pytest.approx(count**2 / 400))
    with pytest.raises(ts.DataError, match="no baskets"):
        rules.check([])


def test_a_share_is_kept_back_from_baskets_that_were_read():
    baskets = shop(1)
    data = ts.read(baskets)
    for command in (ts.rules, ts.bundles, ts.dependence, ts.recommend):
        assert list(command(data, check_share=0.25)) == list(command(baskets, check_share=0.25))
    assert data.baskets == 400
    assert ts.rules(ts.index(data, kind="baskets"), check_share="25%").checked["baskets"] == 100
    index = ts.index(data, min_count=5)
    for source, more in [(index, {}), (index, {"data": baskets})]:
        with pytest.raises(ts.UsageError, match="check="):
            ts.rules(source, check_share=0.25, **more)
    with pytest.raises(ts.UsageError, match="already"):
        ts.rules(ts.read(baskets, check_share=0.5), check_share=0.25)


@pytest.mark.parametrize("command", [ts.mine, ts.index, ts.info, ts.sizes])
def test_what_checks_nothing_keeps_nothing_back(command):
    with pytest.raises(ts.UsageError, match="check_share= is for rules"):
        command(shop(1), check_share=0.25)


def test_a_dataset_with_other_bins_is_no_check_data():
    def people(ages):
        return pd.DataFrame(
            {"age": ages, "group": ["old" if age > 60 else "young" for age in ages]}
        )

    early = ts.read(people(range(1, 81)), layout="table")
    later = ts.read(people(range(41, 80)), layout="table")
    for check in (
        lambda other: ts.rules(early, check=other),
        lambda other: ts.Recommender(early, check=other),
        ts.rules(early).check,
        ts.Recommender(early).check,
    ):
        with pytest.raises(ts.UsageError, match='"age" in other ranges'):
            check(later)
        check(ts.read(people(range(41, 80)), like=early))
