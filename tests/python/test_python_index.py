"""Indexes from Python."""

import os
import pickle
import random
import threading
import time

import pytest

import tallyset as ts

TRIPLES = [(a, b, c) for a in range(6) for b in range(6, 12) for c in range(12, 18)]
FORMULAS = [f"{a} & {b} & !{c}" for a, b, c in TRIPLES]


def index_with_answers(path, rows, max_size):
    chance = random.Random(rows)
    baskets = [[i for i in range(24) if chance.random() < 0.5] for _ in range(rows)]
    ts.index(baskets, min_count=1, max_size=max_size).save(path)
    counts = [sum(a in x and b in x and c not in x for x in baskets) for a, b, c in TRIPLES]
    return path.read_bytes(), [(count, count) for count in counts]


def answers(index):
    return [(answer[0], answer[1]) for answer in ts.query(index, FORMULAS)]


@pytest.fixture(scope="module")
def indexes(tmp_path_factory):
    path = tmp_path_factory.mktemp("indexes") / "x.tally"
    return index_with_answers(path, 900, 5), index_with_answers(path, 200, 3)


CHANGES = [
    lambda path, other: path.write_bytes(other),
    lambda path, other: os.truncate(path, len(other) // 2),
    lambda path, _: path.unlink(),
]


@pytest.mark.parametrize("change", CHANGES)
def test_an_open_index_keeps_its_answers_when_its_file_changes(tmp_path, indexes, change):
    path = tmp_path / "x.tally"
    for (content, expected), (other, _) in (indexes, indexes[::-1]):
        path.write_bytes(content)
        index = ts.open(path)
        change(path, other)
        assert answers(index) == expected


def test_a_change_at_any_moment_gives_right_answers_or_a_clear_error(tmp_path, indexes):
    (large, large_answers), (small, small_answers) = indexes
    path = tmp_path / "x.tally"
    chance = random.Random(1)

    def change_soon(change, delay):
        time.sleep(delay)
        change(path, small)

    refusals = []
    for attempt in range(200):
        path.write_bytes(large)
        arguments = (CHANGES[attempt % len(CHANGES)], chance.uniform(0, 0.002))
        changer = threading.Thread(target=change_soon, args=arguments)
        changer.start()
        try:
            index = ts.open(path)
        except ts.DataError as error:
            refusals.append(str(error))
        else:
            during = answers(index)
            changer.join()
            assert during in (large_answers, small_answers)
            assert answers(index) == during
        changer.join()
    assert all("x.tally" in refusal for refusal in refusals)


WORKED = [
    list(word) for word in ["abcd", "abc", "abde", "ce", "bde", "abe", "ace", "ade", "bce", "bde"]
]


def test_an_answer_has_an_estimate_and_is_still_a_pair():
    index = ts.index(WORKED, min_count=3)
    answer = index.query("a & b & c")
    lower, upper = answer
    assert (lower, upper) == answer == ts.Answer(1, 2)
    assert answer.estimate == pytest.approx(1.679036, abs=1e-3)
    assert pickle.loads(pickle.dumps(answer)).estimate == answer.estimate
    both = index.query(["a & b & c", "a & b"])
    assert [one.estimate for one in both] == list(both["estimate"]) == [answer.estimate, 4]
    assert ts.table(index, "a", "b", "c")["estimate"][0] == answer.estimate
    assert ts.query(index, "a & b & c", data=WORKED).estimate == 2


def test_a_budget_takes_the_lowest_threshold_that_fits():
    content = ts.index(WORKED, min_count=3).to_bytes()
    assert ts.index(WORKED, max_bytes=len(content)).to_bytes() == content
    assert ts.index(WORKED, max_bytes=len(content) - 1).min_count == 4
    assert ts.index(WORKED, max_bytes="1K").min_count == 1
    with pytest.raises(ts.UsageError, match="max_bytes"):
        ts.index(WORKED, max_bytes=10)


def test_a_store_serves_as_the_data_and_grows(tmp_path):
    path, more = tmp_path / "all.tally", tmp_path / "more.tally"
    ts.index(WORKED[:6], kind="baskets", output=path)
    ts.index(WORKED[6:], kind="baskets", output=more)
    grown = ts.index([path, more], kind="baskets", output=path)
    assert path.read_bytes() == ts.index(WORKED, kind="baskets").to_bytes()
    assert (grown.kind, grown.baskets, len(grown)) == ("baskets", 10, 9)
    expected = ts.mine(WORKED, min_count=1).to_dict()
    for store in (grown, path, ts.open(path), ts.read(path), pickle.loads(pickle.dumps(grown))):
        assert ts.mine(store, min_count=1).to_dict() == expected
        assert ts.query(ts.index(WORKED, min_count=3), "a & b & c", data=store) == (2, 2)
        with pytest.raises(ts.UsageError, match="no ids"):
            ts.basket_ids(store, "a")
    with pytest.raises(ts.UsageError, match="overwrite"):
        ts.index(path, min_count=2, output=path)


def test_the_bytes_of_a_store_serve_as_its_file_does():
    content = ts.index([["tea", "jam"], ["tea"]], kind="baskets").to_bytes()
    assert ts.read(content).item_counts() == {"tea": 2, "jam": 1}
    with pytest.raises(ts.UsageError, match="where="):
        ts.mine(content, where="day>1")


def test_a_store_that_changed_meanwhile_is_not_replaced(tmp_path):
    path = tmp_path / "all.tally"
    ts.index(WORKED[:2], kind="baskets", output=path)

    def baskets():
        ts.index(WORKED[:3], kind="baskets", output=path)
        yield from WORKED

    with pytest.raises(ts.DataError, match="was changed"):
        ts.index(baskets(), kind="baskets", output=path)
    assert ts.open(path).baskets == 3
