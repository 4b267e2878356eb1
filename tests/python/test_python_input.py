"""Every form of the same data gives what the command gives."""

import datetime
import decimal
import io
import json
from collections import Counter
from itertools import combinations

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import scipy.sparse
from hypothesis import given, settings
from hypothesis import strategies as st

import tallyset as ts

WORDS = ["tea", "007", "NA", "oil, olive", "crème brûlée à l'ancienne", 'say "hi"', "牛乳"]
NUMBERS = [0, 7, -3, 101, 65543, 2**40]
LONG = {"id": "basket", "item": "item"}


def one_hot(baskets, labels):
    return np.array([[label in basket for label in labels] for basket in baskets])


def basket_forms(baskets):
    lists = pa.array(baskets)
    half = len(baskets) // 2
    yield baskets, {"layout": "baskets"}
    yield (iter(basket) for basket in baskets), {}
    yield [set(basket) for basket in baskets], {}
    yield [np.array(basket) for basket in baskets], {"layout": "baskets"}
    yield dict(enumerate(baskets)), {"layout": "baskets"}
    yield pd.Series(baskets), {"layout": "baskets"}
    yield pd.Series(lists, dtype=pd.ArrowDtype(lists.type)), {}
    yield pd.DataFrame({"note": "x", "items": baskets}), {}
    yield (
        pd.DataFrame([[*basket, *[None] * 6][:6] for basket in baskets], dtype=object),
        {"layout": "baskets"},
    )
    yield pl.Series(lists), {}
    yield pl.DataFrame({"items": pl.Series(lists)}).lazy(), {}
    yield pa.concat_arrays([lists, lists]).slice(len(baskets)), {}
    yield pa.table({"items": pa.chunked_array([lists[:half], lists[:0], lists[half:]])}), {}
    yield pa.array(baskets, pa.large_list_view(lists.type.value_type)), {}
    yield pa.ListArray.from_arrays(lists.offsets, lists.values.dictionary_encode()), {}


def long_forms(baskets):
    rows = [(number, item) for number, basket in enumerate(baskets) for item in basket or [None]]
    rows.sort(key=lambda row: str(row[1]))
    columns = {"basket": [row[0] for row in rows], "item": [row[1] for row in rows]}
    table = pa.table(columns)
    yield columns, LONG
    yield pd.DataFrame(columns), LONG
    yield pd.DataFrame(columns, dtype=object), LONG
    yield pd.DataFrame(columns).astype("category"), LONG
    yield pd.DataFrame(columns).convert_dtypes(), LONG
    yield pd.DataFrame(columns).set_index("basket"), LONG
    yield pl.DataFrame(columns), LONG
    yield table.to_reader(max_chunksize=3), LONG
    yield pa.concat_tables([table, table]).combine_chunks().slice(len(rows)), LONG


def one_hot_forms(baskets, labels):
    cells = one_hot(baskets, labels)
    named = {"labels": labels}
    for dtype in (bool, np.int8, np.int64, np.float32):
        yield cells.astype(dtype), named
        yield np.asfortranarray(cells, dtype), named
    yield cells[::-1, ::-1], {"labels": labels[::-1]}
    yield scipy.sparse.csr_array(cells), named
    yield scipy.sparse.coo_matrix(cells * 3), named
    frame = pd.DataFrame(cells, columns=labels)
    yield frame, {}
    yield frame.astype({labels[0]: int}), {}
    yield frame.astype("boolean"), {}
    yield frame.astype(pd.SparseDtype(bool, False)), {}
    if isinstance(labels[0], str):
        yield pl.DataFrame(dict(zip(labels, cells.T, strict=True))), {}
        yield pa.table(pd.concat([frame, frame], ignore_index=True)).slice(len(baskets)), {}
        yield pa.table(frame.astype(float)), {}


@st.composite
def databases(draw):
    labels = draw(st.sampled_from([WORDS, NUMBERS]))
    basket = st.lists(st.sampled_from(labels), max_size=6)
    return [labels[:2], *draw(st.lists(basket, max_size=12))], labels


@settings(max_examples=25, deadline=None, derandomize=True)
@given(
    databases(),
    st.sampled_from(["ndi", "free", "closed", "maximal", "frequent"]),
    st.integers(1, 3),
)
def test_every_form_agrees_with_the_command(module_tallyset, database, kind, count):
    baskets, labels = database
    path = module_tallyset.write("data.jsonl", "".join(json.dumps(b) + "\n" for b in baskets))
    typed = {str(label): label for label in labels}
    expected = [
        (tuple(typed[item] for item in record["items"]), record["count"])
        for record in module_tallyset.records("mine", path, "--kind", kind, "-c", count)
    ]
    parquet = module_tallyset.folder / "data.parquet"
    pq.write_table(pa.table({"items": baskets}), parquet)
    files = [path, str(path), [path], parquet, path.read_bytes(), io.StringIO(path.read_text())]
    forms = [*basket_forms(baskets), *long_forms(baskets), *one_hot_forms(baskets, labels)]
    for source, options in [*forms, *((file, {}) for file in files)]:
        data = ts.read(source, **options)
        assert len(data) == len(baskets), source
        assert list(ts.mine(data, kind=kind, min_count=count)) == expected, source


@pytest.mark.parametrize("shape", [(9000, 70), (70, 40000), (64, 64), (0, 3)])
@pytest.mark.parametrize("order", ["C", "F"])
def test_matrices_of_several_blocks(shape, order):
    cells = np.asarray(np.random.default_rng(1).random(shape) < 0.03, order=order)
    data = ts.read(cells)
    assert len(data) == len(cells)
    assert data.item_counts() == {j: n for j, n in enumerate(cells.sum(axis=0)) if n}
    for column in list(data.item_counts())[:3]:
        assert ts.basket_ids(data, [column]) == np.flatnonzero(cells[:, column]).tolist()


def test_a_quantity_in_a_one_hot_matrix_is_present():
    cells = np.zeros((100, 200), np.uint8)
    cells[50, 100] = 2
    assert ts.read(cells, layout="onehot").item_counts() == {100: 1}


def test_sparse_zeros_that_are_stored_are_absent():
    matrix = scipy.sparse.csr_matrix(([1, 0, 1], [0, 1, 1], [0, 2, 3]))
    assert ts.mine(matrix, kind="frequent", min_count=1).to_dict() == {
        frozenset([0]): 1,
        frozenset([1]): 1,
    }
    assert matrix.nnz == 3


def test_labels_keep_their_type_and_padding_is_no_item(tmp_path):
    baskets = [
        [101, np.str_("007"), None],
        [np.int64(101), "007", float("nan"), pd.NA],
        [101.0, 2**70, np.float32("nan")],
    ]
    ts.index(baskets, min_count=1).save(tmp_path / "labels.tally")
    for source in (baskets, ts.open(tmp_path / "labels.tally")):
        sets = ts.mine(source, kind="frequent", min_count=1, max_size=1)
        for items in (sets["items"], sets.to_pandas()["items"]):
            found = {(type(item), item) for (item,) in items}
            assert found == {(int, 101), (str, "007"), (int, 2**70)}
        assert sets.to_dict()[frozenset([101])] == 3


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        (["tea,jam", "tea"], "basket 0 is the str 'tea,jam'"),
        (pd.Series(["tea,jam", "tea"]), "basket 0 is the str"),
        (np.array(["tea,jam", "tea"]), "basket 0 is the str"),
        (pl.Series(["tea,jam", "tea"]), "list of items"),
        ([["tea"], b"jam"], "basket 1 is the bytes"),
        ([1, 2], "basket 0 is the int"),
        ([{"order": 1, "item": "tea"}], "data frame"),
        ([["tea", 1.5]], "float 1.5"),
        ([["tea", ("a", "b")]], "tuple"),
        ([[True, False]], "one-hot"),
        ([[0, 1, 1], [1, 0, 1]], "one-hot"),
        ({"order": [1, 1], "item": ["a", "b"]}, "baskets or columns"),
        (pd.DataFrame({"order": [1, 1, 2], "item": ["a", "b", "a"]}), "id="),
        (pa.table({"items": [[[1]]]}), "gives no items"),
        (scipy.sparse.csr_matrix([[-1, 1]]), "negative"),
        (3, "cannot read baskets from"),
        ("no such file.csv", "no such file.csv"),
        ("no such file.parquet", "no such file.parquet"),
    ],
)
def test_input_that_would_be_misread_is_refused(source, cause):
    with pytest.raises(ts.Error, match=cause):
        ts.read(source)


def test_an_iterators_own_exception_reaches_the_caller():
    def baskets():
        yield ["tea"]
        raise ZeroDivisionError

    with pytest.raises(ZeroDivisionError):
        ts.read(baskets())


def test_tables_are_binned_and_filtered_as_files_are(tallyset):
    rng = np.random.default_rng(2)
    frame = pd.DataFrame(
        {
            "age": rng.integers(18, 90, 200),
            "ratio": rng.choice([0.1, 0.25], 200).astype(np.float32),
            "town": rng.choice(["Ayr", "Ely", None], 200),
            "row": range(200),
        }
    )
    frame.to_csv(tallyset.folder / "people.csv", index=False)
    frame.to_parquet(tallyset.folder / "people.parquet")
    flags = ["--layout", "table", "--ignore", "row", "--where", "age>20", "--bins", 3]
    expected = tallyset.sets("people.csv", *flags, "-c", 5)
    options = {"layout": "table", "ignore": "row", "where": "age>20", "bins": 3}
    for source in (frame, pl.from_pandas(frame), tallyset.folder / "people.parquet"):
        assert ts.mine(source, min_count=5, **options).to_dict() == expected


@pytest.mark.parametrize(
    ("ids", "shown"),
    [
        ([datetime.date(1969, 12, 31), datetime.date(2024, 2, 29)], ["1969-12-31", "2024-02-29"]),
        (
            [datetime.datetime(1969, 12, 31, 23, 59, 59, 500), datetime.datetime(2024, 1, 2, 3)],
            ["1969-12-31 23:59:59.000500", "2024-01-02 03:00:00"],
        ),
        ([decimal.Decimal(10**20), decimal.Decimal(10**20 + 1)], [10**20, 10**20 + 1]),
        (np.array([2**64 - 1, 1], np.uint64), [2**64 - 1, 1]),
    ],
)
def test_ids_of_other_types(ids, shown):
    table = pa.table({"basket": ids, "item": ["a", "b"]})
    for source in (table, table.to_pandas()):
        assert ts.read(source, **LONG).ids == shown


def test_labels_that_differ_in_case_warn_or_merge():
    frame = pd.DataFrame({"basket": [1, 2, 3], "item": ["Tea", "tea", "tea"]})
    with pytest.warns(ts.DataWarning, match="case"):
        ts.read(frame, **LONG)
    assert ts.read([["Tea"], ["tea"], ["tea"]], ignore_case=True).item_counts() == {"tea": 3}


def test_many_integers_that_share_their_low_bits():
    baskets = np.random.default_rng(3).integers(-40, 40, (300, 3)) << 16
    expected = Counter(
        frozenset(pair) for basket in baskets.tolist() for pair in combinations(set(basket), 2)
    )
    for source in (
        baskets.tolist(),
        baskets,
        pa.FixedSizeListArray.from_arrays(baskets.ravel(), 3),
    ):
        found = ts.mine(
            source, layout="baskets", kind="frequent", min_count=1, min_size=2, max_size=2
        )
        assert found.to_dict() == expected
