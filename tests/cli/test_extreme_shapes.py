"""With no threshold, the commands must cope with data whose pairs of items are far too many."""

import json

import numpy as np
import pytest

SMALL = ["--memory-limit", "400M"]


def pairs_of(records):
    return {frozenset(each.get("items") or each["if"] + each["then"]) for each in records}


@pytest.mark.parametrize("command", ["dependence", "bundles", "rules"])
def test_a_copied_column_is_found_among_thousands(tallyset, command):
    cells = np.random.default_rng(0).normal(size=(60, 4000)).round(5)
    cells[:, 1] = cells[:, 0]
    lines = [[f"g{column}" for column in range(4000)], *cells.tolist()]
    data = tallyset.write("wide.csv", "".join(",".join(map(str, line)) + "\n" for line in lines))
    found = pairs_of(tallyset.records(command, data, "--layout", "table", *SMALL))
    assert len(found) == 4
    for pair in found:
        first, second = sorted(pair)
        assert first.startswith("g0")
        assert second == first.replace("g0", "g1")


@pytest.mark.parametrize("command", ["dependence", "bundles", "rules", "report"])
def test_two_huge_equal_baskets_hide_no_finding(tallyset, tmp_path, command):
    huge = " ".join(map(str, range(100, 30_000))) + "\n"
    small = "1 2\n" * 40 + "3 4\n3 5\n4 5\n3\n4\n5\n" * 20
    data = tallyset.write("huge.dat", huge * 2 + small)
    if command == "report":
        assert "1 bundle" in tallyset(command, data, "-o", tmp_path / "page.html", *SMALL).err
    else:
        assert {"1", "2"} in pairs_of(tallyset.records(command, data, *SMALL))


@pytest.mark.parametrize("command", ["dependence", "bundles", "rules", "recommend"])
def test_passes_over_many_rows_give_the_same_on_any_threads(tallyset, command):
    random = np.random.default_rng(1)
    rows = (1200 * random.random((60_001, 8)) ** 2).astype(int)
    rows[::3, 1] = rows[::3, 0] ^ 1
    lines = (json.dumps(sorted(set(row[: 2 + at % 13]))) for at, row in enumerate(rows.tolist()))
    data = tallyset.write("rows.jsonl", "\n".join(lines))
    alone = tallyset.records(command, data, "-j", 1)
    assert alone
    assert tallyset.records(command, data, "-j", 3) == alone


@pytest.mark.parametrize("asked", ["--then goal", "--then-any goal", "--if-any cause --max-size 2"])
def test_long_baskets_hide_no_rule_about_an_item_that_is_asked_for(tallyset, asked):
    random = np.random.default_rng(0)
    rows = [random.choice(20_000, 2000, replace=False).tolist() for _ in range(200)]
    for at in range(15):
        rows[at] += ["goal", "cause"][: 2 if at else 1]
    data = tallyset.write("long.txt", "".join(" ".join(map(str, row)) + "\n" for row in rows))
    options = ["--layout", "baskets", "--separator", "space", *asked.split(), *SMALL]
    first = tallyset.records("rules", data, *options)[0]
    assert (first["if"], first["then"], first["count"]) == (["cause"], ["goal"], 14)
