"""Results as Python objects, beside the same results as Arrow lists."""

import ctypes
import random
from itertools import combinations

import pandas as pd
import pytest

import tallyset as ts
from tallyset import mlxtend


def dense_baskets(items, rows):
    chance = random.Random(items)
    return [[f"i{item}" for item in range(items) if chance.random() < 0.8] for _ in range(rows)]


def arena_allocator():
    pointers = (ctypes.c_void_p * 3)()
    ctypes.pythonapi.PyObject_GetArenaAllocator(pointers)
    return list(pointers)


@pytest.mark.parametrize("kind", ["frequent", "closed", "maximal", "ndi"])
@pytest.mark.parametrize("sort", [False, True])
def test_each_frozenset_has_its_own_items_whatever_came_before(kind, sort):
    sets = ts.mine(dense_baskets(11, 60), kind=kind, min_count=9, sort=sort)
    expected = list(map(frozenset, sets.to_arrow()["items"].to_pylist()))
    assert len(expected) > 50
    made = sets.to_pandas(items=frozenset)["items"].tolist()
    assert made == expected
    assert list(map(hash, made)) == list(map(hash, expected))


def test_the_sides_of_rules_may_repeat():
    rules = ts.rules(dense_baskets(7, 60), min_count=9, min_confidence=0, prune="none")
    frame = rules.to_pandas(items=frozenset)
    for side in ("if", "then"):
        assert frame[side].tolist() == list(map(frozenset, rules.to_arrow()[side].to_pylist()))


@pytest.mark.parametrize("items", [tuple, frozenset])
def test_many_megabytes_of_objects_leave_the_allocator_as_it_was(items):
    sets = ts.mine([range(16)], kind="frequent", min_count=1)
    before = arena_allocator()
    made = sets.to_pandas(items=items)["items"]
    assert arena_allocator() == before
    expected = {items(subset) for size in range(1, 17) for subset in combinations(range(16), size)}
    assert len(made) == len(expected)
    assert set(made) == expected


def test_apriori_lists_long_sets_by_size_and_then_by_column():
    frame = pd.DataFrame([[True] * 12, [column % 3 > 0 for column in range(12)]])
    found = mlxtend.apriori(frame, 0.5)
    expected = [frozenset(s) for size in range(1, 13) for s in combinations(range(12), size)]
    assert found["itemsets"].tolist() == expected
    assert found["support"].tolist() == [1 if all(c % 3 for c in s) else 0.5 for s in expected]
