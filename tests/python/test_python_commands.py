"""Each function gives what its command gives, and results convert without loss."""

import gc
import html
import pickle
import random
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import tallyset as ts

SHOP = Path(__file__).parents[2] / "examples/shop.csv"
T = [list(word) for word in ["abc", "ab", "ab", "ac", "d"]]


def flags(options):
    for name, value in options.items():
        flag = "--" + name.rstrip("_").replace("_", "-")
        for each in value if isinstance(value, list) else [value]:
            yield flag if each is True else f"{flag}={each}"


def assert_same(result, records):
    rows = result.to_arrow().to_pylist()
    assert len(rows) == len(records) > 0
    assert list(rows[0]) == list(records[0])
    # JSON has null for a real that is undefined or infinite.
    assert records == [
        {
            name: None if isinstance(v, float) and not np.isfinite(v) else v
            for name, v in row.items()
        }
        for row in rows
    ]


@pytest.mark.parametrize(
    ("command", "options"),
    [
        ("mine", {}),
        ("mine", {"min_support": "2%", "kind": "closed", "sort": True, "min_size": 0}),
        ("mine", {"min_count": 60, "bounds": True, "depth": 2, "max_size": 3}),
        ("mine", {"min_count": 200, "kind": "free", "border": "all", "depth": "all"}),
        ("mine", {"top": 9, "with_": ["pasta"], "without": ["parmesan", "gin"]}),
        ("rules", {}),
        ("rules", {"min_count": 20, "then": ["pasta"], "min_confidence": 0.2, "measures": "all"}),
        ("rules", {"min_count": 30, "if_": ["pasta"], "max_then": 2, "prune": "none"}),
        ("rules", {"min_count": 50, "negative": True, "top": 7, "by": "lift", "min_lift": 1.01}),
        ("dependence", {"min_count": 30, "border": True, "alpha": 0.01, "max_size": 3}),
        ("dependence", {"min_count": 30, "all": True, "correction": "none", "df": 1, "top": 9}),
        ("dependence", {"min_count": 30, "test": "entropy", "min_dependence": 0.003, "sort": True}),
    ],
)
def test_functions_agree_with_commands(tallyset, command, options):
    result = getattr(ts, command)(SHOP, **options)
    assert_same(result, tallyset.records(command, SHOP, *flags(options)))


def test_cells_are_the_commands(tallyset):
    records = tallyset.records("mine", SHOP, "-c", 100, "--cells")
    expected = [tuple(cell["count"] for cell in record["cells"]) for record in records]
    assert ts.mine(SHOP, min_count=100, cells=True)["cells"] == expected


def test_the_worked_example():
    data = ts.read(
        map(list, ["abcd", "abc", "abde", "ce", "bde", "abe", "ace", "ade", "bce", "bde"])
    )
    table = ts.table(data, "c", "a", "b")
    assert table.items == ("a", "b", "c")
    assert (table.chi2, table.max_entropy) == pytest.approx((1.269841, 1.679036))
    assert sum(table["count"]) == 10
    bounds = [ts.explain(data, ["a", "b", "c"], depth=depth).bounds for depth in (1, 2, "all")]
    assert bounds == [(0, 3), (1, 3), (1, 2)]
    assert ts.mine(data, min_count=2, count=True) == 16


def test_counting_rules():
    assert ts.rules(T, min_count=1, prune="none", count=True) == 7
    assert ts.rules(T, min_count=1, prune="none", max_then=2, count=True) == 8


def test_options_for_files(tmp_path):
    path = tmp_path / "orders.txt"
    path.write_bytes("title\n1;thé;0,5\n1;jam;0,0\n2;rye;1,5;stray\n2;thé;2,5\n".encode("latin-1"))
    columns = {"id": 1, "item": 2, "where": "3>0", "no_header": True, "decimal_comma": True}
    text = {"separator": ";", "encoding": "latin1", "skip_lines": 1, "skip_bad_rows": True}
    with pytest.warns(ts.DataWarning):
        assert ts.info(path, **columns, **text)["most_frequent"] == {"thé": 2}


def test_sizes(tallyset):
    expected = tallyset.records("sizes", "--rows", 1000)
    assert ts.sizes(rows=1000)["largest_free"] == [row["largest_free"] for row in expected]
    assert ts.sizes(triangle=8)[8][6] == 247
    assert len(ts.sizes(T, min_count=1).representations) > 0


def test_an_index_is_the_commands_and_pickles(tallyset):
    tallyset("index", SHOP, "-c", 20, "-o", "shop.tally")
    index = ts.index(SHOP, min_count=20)
    assert index.to_bytes() == (tallyset.folder / "shop.tally").read_bytes()
    assert pickle.loads(pickle.dumps(index)).to_bytes() == index.to_bytes()
    assert (index.kind, index.min_count, index.baskets) == ("ndi", 20, 3000)
    assert ts.info(index)["sets"] == len(index) == len(ts.mine(SHOP, min_count=20))
    with pytest.raises(ts.DataError):
        ts.Index.from_bytes(index.to_bytes()[:-1])


def test_queries(tmp_path):
    index = ts.index(T, min_count=2)
    answer = index.query("a & !d")
    assert (answer.lower, answer.upper, answer.exact) == (3, 4, False)
    with pytest.raises(ts.UsageError, match="only bounds"):
        int(answer)
    assert int(index.query("a & !d", data=T)) == 4
    assert [int(answer) for answer in ts.query(T, ["a & !b", "b | c", "b ^ c"])] == [1, 4, 3]
    (tmp_path / "formulas").write_bytes(b"\xef\xbb\xbfa\r\n\r\n!a\r\n")
    assert ts.query(T, file=tmp_path / "formulas")["lower"] == [4, 1]
    assert len(index.query([])) == 0
    (tmp_path / "formulas").write_text("a\n\nz\n")
    with pytest.raises(ts.UsageError, match="line 3"):
        ts.query(T, "b", file=tmp_path / "formulas")


def test_recommendations_name_their_baskets():
    baskets = {"one": ["a"], "two": ["b", "c"], "three": ["d", "new"]}
    found = ts.recommend(T, baskets, min_count=1)
    assert list(zip(found.basket_ids, found["item"], strict=True)) == [
        ("one", ("b",)),
        ("one", ("c",)),
        ("two", ("a",)),
    ]
    assert found.unknown == ("new",)
    for_items = [("".join(row.if_), *row.item) for row in ts.recommend(T, min_count=1)]
    assert for_items == [("a", "b"), ("a", "c"), ("b", "a"), ("c", "a")]


def test_the_baskets_behind_a_formula_a_set_and_a_rule():
    rows = [(f"o{number}", item) for number, basket in enumerate(T) for item in basket]
    data = ts.read(pd.DataFrame(rows, columns=["order", "item"]), id="order", item="item")
    assert ts.basket_ids(data, "b ^ c") == ["o1", "o2", "o3"]
    assert ts.basket_ids(data, {"a", "c"}) == ["o0", "o3"]
    assert ts.basket_ids(data, ()) == data.ids
    rules = ts.rules(data, min_count=1, negative=True, prune="none")
    assert any(rules["if_not"])
    for rule, (_, row) in zip(rules, rules.to_pandas().iterrows(), strict=True):
        assert len(ts.basket_ids(data, rule)) == len(ts.basket_ids(data, row)) == rule.count
    awkward = ['a "b"', "c\\d", "e\tf", "AND"]
    assert ts.basket_ids(pd.Series([["x"], awkward], index=[5, 9]), awkward) == [9]
    with pytest.raises(ts.UsageError):
        ts.basket_ids(ts.index(data, min_count=1), ["a"])


def test_features_of_mined_and_of_new_baskets():
    rng = random.Random(4)
    mined, new = (
        [[item for item in range(items) if rng.random() < 0.8 / (1 + item)] for _ in range(700)]
        for items in (90, 60)
    )
    sets = ts.mine(mined, min_count=3, min_size=0, max_size=3)
    for baskets, matrix in ((mined, sets.features()), (new, sets.features(new))):
        expected = [[basket.issuperset(s) for s in sets["items"]] for basket in map(set, baskets)]
        assert matrix.toarray().tolist() == expected


def test_features_of_new_rows_use_the_mined_ranges():
    frame = pd.DataFrame({"age": range(100), "town": ["Ayr", "Ely"] * 50})
    sets = ts.mine(frame, layout="table", min_count=5)
    assert (sets.features(frame[:30]) != sets.features()[:30]).nnz == 0


@pytest.mark.parametrize("labels", [["a", "a label of over twelve bytes", "é"], [5, -1, 2**40]])
def test_conversions_hold_the_same_rows(labels):
    sets = ts.mine([labels, labels[:2]], kind="frequent", min_count=1, cells=True)
    rows = [(list(items), count, count / 2) for items, count in sets]
    columns = ["items", "count", "support"]
    assert len(rows) == 7
    assert [tuple(row.values()) for row in sets.to_arrow().select(columns).to_pylist()] == rows
    assert sets.to_polars().select(columns).rows() == pl.DataFrame(sets)[columns].rows() == rows
    assert sets.to_polars()["items"].dtype in (pl.List(pl.String), pl.List(pl.Int64))
    assert list(sets.to_pandas(items="arrow")[columns].itertuples(index=False)) == rows
    assert list(sets.to_pandas()[["items", "count"]].itertuples(index=False)) == list(sets)
    assert list(sets.to_pandas(items=frozenset)["items"]) == list(sets.to_dict())
    assert [sets[-1], *sets[1:3], *sets[::4]] == [list(sets)[at] for at in (6, 1, 2, 0, 4)]
    assert [list(cells) for cells in sets["cells"]] == sets.to_arrow()["cells"].to_pylist()
    sets.to_arrow().validate(full=True)


def test_exports_share_memory_and_outlive_the_result():
    sets = ts.mine(SHOP, min_count=5)
    expected = [list(items) for items, _ in sets]
    table, frame = sets.to_arrow(), sets.to_pandas(items="arrow")
    shared = (table["items"], pa.chunked_array(frame["items"]))
    assert len({lists.chunk(0).values.indices.buffers()[1].address for lists in shared}) == 1
    assert table["count"].to_numpy().ctypes.data == sets.to_polars()["count"].to_numpy().ctypes.data
    del sets, shared
    gc.collect()
    assert table["items"].to_pylist() == frame["items"].tolist() == expected
    frame.loc[0, "count"] = -1
    assert table["count"][0].as_py() > 0


def test_an_empty_result_has_its_types_and_a_hint():
    empty, full = (ts.mine(T, min_support=share) for share in (0.99, 0.2))
    assert len(empty) == 0
    assert "4 of 5" in repr(empty)
    assert empty.to_arrow().schema == full.to_arrow().schema
    assert empty.to_polars().schema == full.to_polars().schema
    assert empty.to_pandas().dtypes.equals(full.to_pandas().dtypes)
    assert len(ts.rules(T, min_support=0.99).to_pandas()) == 0


def test_labels_are_shown_as_text():
    label = "</td><script>\x1b[2J"
    sets = ts.mine([[label, "b"], [label]], kind="frequent", min_count=1)
    assert "\x1b" not in repr(sets)
    assert "<script>" not in sets._repr_html_()
    assert "&lt;script&gt;" in sets._repr_html_()


def test_results_say_what_was_cut_or_chosen():
    assert "top 50" in repr(ts.mine(SHOP))
    assert "chosen" in repr(ts.rules(SHOP))
    assert "the top 3 of" in repr(ts.rules(SHOP, min_count=10, top=3))


def test_a_report_shows_inline_and_saves(tmp_path):
    page = ts.report(SHOP, min_count=30, output=tmp_path / "shop.html")
    assert page.rules > 0
    assert (tmp_path / "shop.html").read_text(encoding="utf-8") == page.html
    assert html.unescape(page._repr_html_().split('srcdoc="')[1].split('"')[0]) == page.html


def test_output_never_replaces_the_data(tmp_path):
    path = tmp_path / "data.dat"
    path.write_text("1 2\n1\n")
    with pytest.raises(ts.UsageError, match="overwrite"):
        ts.index(path, min_count=1, output=path)
    assert path.read_text() == "1 2\n1\n"


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"min_support": 1}, "%"),
        ({"min_support": 2.0}, "%"),
        ({"min_count": 0.5}, "min_count must be a whole number"),
        ({"min_count": 1, "top": -1}, "top must be"),
        ({"min_count": 1, "kind": "close"}, "closed"),
        ({"min_count": 1, "with_": "e"}, '"e"'),
        ({"min_count": 1, "threads": 0}, "threads"),
        ({"min_count": 1, "memory_limit": "lots"}, "4G"),
        ({"min_count": 1, "separator": ";"}, "files"),
        ({"min_count": 1, "data": T}, "index"),
        ({"count": True}, "threshold"),
    ],
)
def test_bad_options_are_usage_errors(options, cause):
    with pytest.raises(ts.UsageError, match=cause):
        ts.mine(T, **options)


def test_messages_are_the_commands(tallyset):
    with pytest.raises(ts.UsageError) as raised:
        ts.index(SHOP, min_count=5, kind="maximal")
    run = tallyset("index", SHOP, "-c", 5, "--kind", "maximal", "-o", "x.tally", status=2)
    assert 'kind="maximal"' in str(raised.value)
    assert re.sub(r'kind="(\w+)"', r"--kind \1", str(raised.value)) in run.err


def test_options_are_never_ignored():
    assert ts.mine(T, min_count=1, with_=iter("d")).to_dict() == {frozenset("d"): 1}
    with pytest.raises(TypeError, match="did you mean 'min_support'"):
        ts.mine(T, minsupport=0.1)
    with pytest.raises(ts.UsageError, match="read already"):
        ts.mine(ts.read(T), where="x>1")


def test_optional_libraries_are_not_loaded():
    script = """
import sys, tallyset
sets = tallyset.mine([["a", "b"], ["a"]], min_count=1)
repr(sets), list(sets)
assert not {"numpy", "pandas", "polars", "pyarrow", "scipy"} & set(sys.modules)
sys.modules["pyarrow"] = None
import pandas
frame = pandas.DataFrame({"id": [1, 1], "item": ["a", "b"]})
sets = tallyset.mine(frame, id="id", item="item", kind="closed", min_count=1)
assert sets.to_pandas()["items"].tolist() == [("a", "b")]
"""
    subprocess.run([sys.executable, "-c", script], check=True)


def test_the_path_of_an_index_refuses_a_condition(tmp_path):
    ts.index(SHOP, min_count=100).save(tmp_path / "shop.tally")
    with pytest.raises(ts.UsageError, match="not built with where="):
        ts.mine(tmp_path / "shop.tally", where="store=north")


@pytest.mark.parametrize("call", [ts.read, ts.mine, ts.report, ts.recommend, ts.Recommender])
def test_a_warning_points_at_the_call(call):
    with pytest.warns(ts.DataWarning) as caught:
        call(b"tea,jam\nTea\n")
    assert {warning.filename for warning in caught} == {__file__}
