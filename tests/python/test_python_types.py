"""One table gives one result from every library, whatever the types of its columns."""

import datetime as dt
import random
import uuid
from collections import Counter
from decimal import Decimal
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.dataset as ds
import pyarrow.parquet as pq
import pytest

import tallyset as ts

LONG = {"id": "basket", "item": "item"}
pytestmark = pytest.mark.filterwarnings("ignore:every basket holds one item")

NEW_YORK = "America/New_York"
# The clocks in New York went back at 06:00 UTC, so two of these hours read 01:30 there.
FALL = [dt.datetime(2024, 11, 3, hour, 30, tzinfo=dt.UTC) for hour in range(3, 9)]


def as_text(values, arrow_type, labels=None):
    return pa.array(values, arrow_type), labels or list(map(str, values))


def awkward_columns():
    """Distinct values of each type, with the text that a file would hold for them."""
    big = [10**17 + step for step in range(5)]
    yield as_text([2**63 - 1, 2**63 - 2, -(2**63), 0], pa.int64())
    yield as_text([2**64 - 1, 2**64 - 2, 7], pa.uint64())
    yield as_text(big, pa.decimal128(38, 9))
    yield as_text([Decimal(f"{10**17}.00000000{last}") for last in (1, 2, 3)], pa.decimal128(38, 9))
    yield as_text([Decimal("-0.05"), Decimal("1.5"), Decimal(20)], pa.decimal128(6, 3))
    yield as_text([0.1, 0.25, -3.5], pa.float32())
    yield as_text([0.1, 0.1 + 0.2, 2.0], pa.float64(), ["0.1", "0.30000000000000004", "2"])
    yield as_text(["007", "7", "NA", "oil, olive", "牛乳"], pa.large_string())
    yield as_text([b"tea", b"\xff\x00", b" "], pa.binary(), ["tea", r"\xff00", r"\x20"])
    yield as_text([True, False], pa.bool_(), ["true", "false"])
    yield as_text([dt.date(1969, 12, 31), dt.date(2024, 2, 29)], pa.date32())
    yield as_text([dt.time(0, 0), dt.time(23, 30, 1, 500)], pa.time64("us"))
    spans = [dt.timedelta(hours=-1), dt.timedelta(days=2, milliseconds=5)]
    yield as_text(spans, pa.duration("ms"), ["-1 days +23:00:00", "2 days 00:00:00.005000"])
    yield as_text([dt.datetime(1969, 12, 31, 23, 59, 59, 500), dt.datetime(2024, 1, 2)], None)
    for zone in (NEW_YORK, "Asia/Kolkata", "UTC"):
        yield as_text([at.astimezone(ZoneInfo(zone)) for at in FALL], pa.timestamp("us", zone))


def routes(table, folder):
    nullable = {pa.int64(): pd.Int64Dtype(), pa.uint64(): pd.UInt64Dtype()}
    frame = table.to_pandas(types_mapper=nullable.get)
    half = len(table) // 2
    for number, part in enumerate([table[:half], table[half:]]):
        pq.write_table(part, folder / f"{number}.parquet")
    yield "Arrow", table
    yield "chunks", pa.concat_tables([table[:half], table[half:]])
    yield "pandas", frame
    yield "categories", frame.astype("category")
    yield "Arrow in pandas", table.to_pandas(types_mapper=pd.ArrowDtype)
    yield "dict", {name: frame[name] for name in frame}
    yield "Polars", pl.from_arrow(table)
    yield "Parquet", folder
    yield "dataset", ds.dataset(folder)


def all_sets(source, **options):
    sets = ts.mine(source, kind="frequent", min_count=1, **options).to_dict()
    return {frozenset(map(str, items)): count for items, count in sets.items()}


@pytest.mark.parametrize("seed", range(len(list(awkward_columns()))))
def test_one_table_gives_the_same_baskets_by_every_route(seed, tmp_path):
    rng = random.Random(seed)
    kinds = list(awkward_columns())
    chosen = {"basket": kinds[seed], "item": kinds[seed - 1], "other": rng.choice(kinds)}
    columns, texts = {}, {}
    for name, (values, labels) in chosen.items():
        blank = [] if name == "basket" else [None]
        rows = rng.choices([*range(len(labels)), *blank], k=24)
        columns[name] = values.take(pa.array(rows, pa.int32()))
        texts[name] = ["" if row is None else labels[row] for row in rows]
    csv = pd.DataFrame(texts).to_csv(index=False).encode()
    pairs = set(zip(texts["basket"], texts["item"], strict=True))
    counts = Counter(item for _, item in pairs if item)
    expected = all_sets(csv, **LONG), all_sets(csv, layout="table")
    for route, source in [("CSV", csv), *routes(pa.table(columns), tmp_path)]:
        data = ts.read(source, **LONG)
        assert list(map(str, data.ids)) == list(dict.fromkeys(texts["basket"])), route
        assert {str(item): n for item, n in data.item_counts().items()} == counts, route
        assert (all_sets(data), all_sets(source, layout="table")) == expected, route


def ids_of(column):
    return ts.read({"basket": column, "item": ["a"] * len(column)}, **LONG).ids


def test_long_ids_never_pass_through_a_double():
    ids = [10**17 + step for step in range(100)]
    assert ids_of(pa.array(ids, pa.decimal128(38, 9))) == ids
    assert ids_of([Decimal(f"{id}.50") for id in ids]) == [f"{id}.5" for id in ids]
    for dtype in ("Int64", "category", pd.SparseDtype(object, np.nan)):
        items = pd.Series([*ids, None], dtype=object).astype(dtype)
        assert sorted(ts.read({"basket": range(101), "item": items}, **LONG).item_counts()) == ids
    sparse = pd.arrays.SparseArray(np.array(ids), fill_value=ids[0])
    assert ids_of(pd.Series(sparse)) == ids


UUIDS = [uuid.UUID(int=7), uuid.UUID(int=2**128 - 1)]
RUNS = pc.run_end_encode(pa.array(list("aaabbcddd")))


@pytest.mark.parametrize(
    ("column", "ids"),
    [
        (pa.array([id.bytes for id in UUIDS], pa.uuid()), list(map(str, UUIDS))),
        (UUIDS, list(map(str, UUIDS))),
        (pa.array([b"ab", b"a\t"], pa.binary(2)), ["ab", r"\x6109"]),
        (pa.array([rb"\x20", b" "], pa.large_binary()), [r"\x5c783230", r"\x20"]),
        (
            pa.array([b"tea with some milk", b"tea"], pa.binary_view()),
            ["tea with some milk", "tea"],
        ),
        (pa.array([Decimal("-1.50"), 0], pa.decimal32(5, 2)), ["-1.5", 0]),
        (pa.array([10**17 + 1, -1], pa.decimal64(18, 0)), [10**17 + 1, -1]),
        (pa.array([2**63, -(2**63) - 1], pa.decimal128(38, 0)), [2**63, -(2**63) - 1]),
        (pa.array([10**70 + 1, -(10**70)], pa.decimal256(76, 3)), [10**70 + 1, -(10**70)]),
        (pa.array([Decimal("12E2")], pa.decimal128(5, -2)), [1200]),
        (pa.array([3661], pa.time32("s")), ["01:01:01"]),
        (pa.array([1], pa.time64("ns")), ["00:00:00.000000001"]),
        (pa.array([-1], pa.duration("ns")), [str(pd.Timedelta(-1))]),
        (pa.array([86_400_000], pa.date64()), ["1970-01-02"]),
        (pa.array([0], pa.timestamp("s", "-03:30")), ["1969-12-31 20:30:00-03:30"]),
        (pa.array([2, 0], pa.bool8()), ["true", "false"]),
        (RUNS, list("abcd")),
        (RUNS.slice(4, 2), list("bc")),
        (np.array(["2024-01-31T10:00"], "M8[ns]"), ["2024-01-31 10:00:00"]),
        (np.array([90], "m8[m]"), ["0 days 01:30:00"]),
        ([dt.timedelta(minutes=90)], ["0 days 01:30:00"]),
        (pd.Series([0.1], dtype="Float32"), ["0.1"]),
    ],
)
def test_ids_of_every_ordinary_type(column, ids):
    assert ids_of(column) == ids


def test_every_half_float_has_numpys_shortest_label():
    halves = np.arange(0x7C00, dtype=np.uint16).view(np.float16)
    halves = halves[halves != np.trunc(halves)]
    for column in (halves, pa.array(halves)):
        assert list(map(float, ids_of(column))) == [float(str(half)) for half in halves]


def test_a_condition_on_a_zoned_time_reads_the_local_clock(tmp_path):
    times = pd.to_datetime(["2024-01-31 23:30", "2024-02-01 00:30"]).tz_localize(NEW_YORK)
    frame = pd.DataFrame({"basket": [1, 2], "item": ["tea", "jam"], "t": times})
    csv = frame.to_csv(index=False).encode()
    for route, source in [("CSV", csv), *routes(pa.table(frame), tmp_path)]:
        assert ts.read(source, where="t>=2024-02-01", **LONG).ids == [2], route


def test_an_unknown_time_zone_is_named():
    with pytest.raises(ts.DataError, match="Mars/Olympus"):
        ids_of(pa.array([0], pa.timestamp("s", "Mars/Olympus")))


def test_pandas_own_types_keep_their_labels_in_arrow(tmp_path):
    frame = pd.DataFrame(
        {
            "month": pd.period_range("2024-01", periods=2, freq="M"),
            "size": pd.interval_range(0.0, 1.0, 2, closed="left"),
        }
    )
    frame.to_parquet(tmp_path / "months.parquet")
    expected = {"month=2024-01": 1, "month=2024-02": 1, "size=[0.0, 0.5)": 1, "size=[0.5, 1.0)": 1}
    for source in (frame, pa.table(frame.astype("category")), tmp_path / "months.parquet"):
        assert ts.read(source, layout="table").item_counts() == expected


def test_a_list_column_takes_the_values_that_arrow_does():
    frame = pd.DataFrame({"items": [[dt.date(2024, 1, 31)], [dt.date(2024, 1, 31), None]]})
    for source in (frame, pa.table(frame)):
        assert ts.read(source).item_counts() == {"2024-01-31": 2}


def test_a_null_struct_is_no_row():
    fields = [pa.array([True] * 5), pa.array([True, False, False, True, False])]
    nulls = pa.array([False, True, False, True, False])
    rows = pa.StructArray.from_arrays(fields, ["tea", "jam"], mask=nulls)
    for source in (rows, pa.chunked_array([rows[:2], rows[2:]]), pl.Series(rows)):
        data = ts.read(source)
        assert (data.ids, data.item_counts()) == ([0, 2, 4], {"tea": 3, "jam": 1})
    series = pd.Series(rows, index=list("abcde"), dtype=pd.ArrowDtype(rows.type))
    assert ts.read(series).ids == list("ace")


def write_parts(folder, **parts):
    for name, columns in parts.items():
        path = folder / f"{name}.parquet"
        path.parent.mkdir(parents=True, exist_ok=True)
        pq.write_table(pa.table(columns), path)


def test_parquet_files_are_matched_by_column_name(tmp_path):
    write_parts(tmp_path, a={"tea": [True, False]}, b={"jam": [1, 1], "tea": [1.0, None]})
    for source in (tmp_path, sorted(tmp_path.iterdir())):
        assert all_sets(source) == all_sets([["tea"], [], ["jam", "tea"], ["jam"]])


def test_parquet_files_keep_their_own_types(tmp_path):
    big = 2**53 + 1
    write_parts(
        tmp_path,
        a={"basket": [1.0], "item": [None]},
        b={"basket": [big, big - 1, 1], "item": [["tea"], ["tea"], ["jam"]]},
    )
    data = ts.read(tmp_path, **LONG)
    assert (data.ids, data.item_counts()) == ([1, big, big - 1], {"tea": 2, "jam": 1})
    write_parts(tmp_path, c={"basket": [5]})
    with pytest.raises(ts.DataError, match=r"c\.parquet.* lacks .*'item'"):
        ts.read(tmp_path, **LONG)


def test_a_pandas_index_gives_no_items_unless_an_option_names_it(tmp_path):
    frame = pd.DataFrame({"tea": [1, 0, 1], "jam": [0, 1, 1]}, pd.Index([5, 7, 8], name="order"))
    frame.to_parquet(tmp_path / "orders.parquet")
    for source in (frame, pa.table(frame), tmp_path / "orders.parquet"):
        assert ts.read(source, layout="onehot").item_counts() == {"tea": 2, "jam": 2}
        later = ts.read(source, where="order>5", ignore="order")
        assert later.item_counts() == {"tea": 1, "jam": 2}


def test_a_partitions_name_is_a_label_as_written(tmp_path):
    write_parts(tmp_path, **{f"basket={id}/part": {"item": ["tea"]} for id in ("007", "7")})
    assert ts.read(tmp_path, **LONG).ids == ["007", "7"]


@pytest.mark.parametrize(
    ("log", "remedy"),
    [
        ("_delta_log/00000000000000000001.json", "DeltaTable"),
        ("metadata/v2.metadata.json", "scan_iceberg"),
        (".hoodie/hoodie.properties", "hudi"),
    ],
)
def test_a_table_that_keeps_its_old_rows_is_refused(tmp_path, log, remedy):
    table = tmp_path / "sales"
    write_parts(table / "store=1", old={"items": [["tea"]]}, new={"items": [["jam"]]})
    (table / log).parent.mkdir()
    (table / log).write_text("{}")
    for folder in (table, table / "store=1", tmp_path):
        with pytest.raises(ts.DataError, match=remedy):
            ts.read(folder)
    assert ts.read(table / "store=1/new.parquet").item_counts() == {"jam": 1}


def test_a_datasets_filter_applies(tmp_path):
    write_parts(tmp_path, a={"basket": [1, 2, 3], "item": ["tea", "tea", "jam"]})
    later = pc.field("basket") > 1
    for source in (ds.dataset(tmp_path).filter(later), ds.dataset(tmp_path).scanner(filter=later)):
        assert ts.read(source, **LONG).ids == [2, 3]


def test_everyday_pandas_works_on_a_result():
    sets = ts.mine([["kefir", "tofu"], ["kefir"]], kind="frequent", min_count=1)
    frame = sets.to_pandas()
    assert frame.groupby("items")["count"].sum()[("kefir",)] == 2
    assert len(frame.merge(frame, on="items")) == 3
    assert frame.sort_values("items")["items"].tolist() == [
        ("kefir",),
        ("kefir", "tofu"),
        ("tofu",),
    ]
    assert "('kefir', 'tofu')" in frame.to_csv()
    lists = sets.to_pandas(items="arrow")["items"]
    assert isinstance(lists.dtype, pd.ArrowDtype)
    assert list(map(tuple, lists)) == sets["items"]
