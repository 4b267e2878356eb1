"""Indexes from Python."""

import os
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
