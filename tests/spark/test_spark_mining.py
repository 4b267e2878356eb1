"""`mine` and `index` on Spark equal those of one machine."""

import datetime
import decimal
import json
import random
import subprocess
import sys

import psutil
import pyarrow as pa
import pytest
from loopback import driver_jvm
from pyspark.errors import AnalysisException
from samples import NUMBERS, WORDS, counts_of, in_partitions, present, random_baskets

import tallyset
import tallyset.spark
from tallyset.spark import _cluster, _listing
from tallyset.spark._versions import collect, distribute

BASKETS = random_baskets(WORDS)


@pytest.fixture(scope="module")
def frame(spark):
    return in_partitions(spark, BASKETS, "string", [100, 140])


def has_cached_frames(spark):
    return not spark._jsparkSession.sharedState().cacheManager().isEmpty()


@pytest.mark.parametrize(
    ("labels", "item_type", "sizes"),
    [
        (WORDS, "string", [240]),
        (NUMBERS, "long", [120, 120]),
        (WORDS, "string", [1, 0, 3, 220, 0, 15, 1]),
        (NUMBERS, "long", [0, 4, 60, 60, 56, 60, 0]),
    ],
)
def test_the_index_is_that_of_one_machine(spark, tmp_path, labels, item_type, sizes):
    baskets = random_baskets(labels, seed=len(sizes))
    frame = in_partitions(spark, baskets, item_type, sizes)
    assert frame.rdd.glom().map(len).collect() == sizes
    path = tmp_path / "spark.tally"
    index = tallyset.spark.index(frame, min_count=4, route="distributed", output=path)
    assert max(len(items) for items, _ in tallyset.mine(index)) >= 4
    assert path.read_bytes() == tallyset.index(present(baskets), min_count=4).to_bytes()
    assert not has_cached_frames(spark)


def test_counts_too_many_for_the_driver_are_summed_on_the_executors(frame, monkeypatch):
    monkeypatch.setattr(_cluster, "DRIVER_COUNTS", 0)
    monkeypatch.delattr(_cluster, "_map_here")
    built = tallyset.spark.index(frame, min_count=4, route="distributed")
    assert built.to_bytes() == tallyset.index(present(BASKETS), min_count=4).to_bytes()


def test_the_index_is_that_of_a_file(frame, tmp_path):
    path = tmp_path / "baskets.jsonl"
    lines = (json.dumps(list(filter(None, basket))) for basket in present(BASKETS))
    path.write_text("\n".join(lines))
    built = tallyset.spark.index(frame, min_support="5%", kind="closed", route="distributed")
    assert built.to_bytes() == tallyset.index(path, min_support="5%", kind="closed").to_bytes()


@pytest.mark.parametrize(
    "options",
    [
        {"kind": "free", "depth": 2, "border": "all", "min_count": 30, "max_size": 3},
        {"kind": "maximal", "min_count": 50, "max_size": 3, "without": "jam"},
        {"kind": "frequent", "min_support": 0.1, "max_size": 3, "with_": ["tea"]},
        {"kind": "closed", "top": 6},
    ],
    ids=lambda options: options["kind"],
)
def test_other_kinds_are_those_of_one_machine(frame, options):
    expected = tallyset.mine(present(BASKETS), **options).to_dict()
    assert expected
    assert counts_of(tallyset.spark.mine(frame, route="distributed", **options)) == expected


def test_a_level_goes_out_in_bounded_batches(spark, monkeypatch):
    # A batch ends only where a task of the search does, and 45 items have triples for several.
    chance = random.Random(1)
    baskets = [[f"item {item}" for item in chance.sample(range(45), 25)] for _ in range(100)]
    frame = in_partitions(spark, baskets, "string", [40, 60])
    requests = []
    count = _cluster._Cluster._count
    monkeypatch.setattr(_cluster, "BATCH_SIZE", 8)
    monkeypatch.setattr(
        _cluster._Cluster, "_count", lambda *given: requests.append(given) or count(*given)
    )
    options = {"min_count": 20, "max_size": 3, "bounds": True}
    found = tallyset.spark.mine(frame, route="distributed", **options)
    assert len(requests) > 2
    assert collect(found).to_pylist() == tallyset.mine(baskets, **options).to_arrow().to_pylist()


def test_the_automatic_route_collects_only_small_data(frame, monkeypatch, capsys):
    baskets = [set(basket) - {None} for basket in present(BASKETS)]
    size = len(baskets) + sum(map(len, baskets))
    expected = tallyset.index(baskets, min_count=4, max_size=2).to_bytes()

    monkeypatch.setattr(_cluster, "LOCAL_ENTRIES", size)
    assert tallyset.spark.index(frame, min_count=4, max_size=2).to_bytes() == expected
    assert "local route" in capsys.readouterr().err

    monkeypatch.setattr(_cluster, "LOCAL_ENTRIES", size - 1)
    monkeypatch.delattr(_cluster._Cluster, "collect")
    assert tallyset.spark.index(frame, min_count=4, max_size=2).to_bytes() == expected
    assert "distributed route" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("route", "lowered", "fetches"),
    [
        ("auto", None, 1),
        ("auto", "DRIVER_BLOCK_BYTES", 0),
        ("auto", "DRIVER_WORK", 0),
        ("distributed", None, 0),
    ],
)
def test_only_the_automatic_route_fetches_small_blocks(frame, monkeypatch, route, lowered, fetches):
    columns = []
    monkeypatch.setattr(
        _cluster, "collect", lambda rows: columns.extend(rows.columns) or collect(rows)
    )
    for limit in filter(None, ["LOCAL_ENTRIES", lowered]):
        monkeypatch.setattr(_cluster, limit, 0)
    built = tallyset.spark.index(frame, min_count=20, max_size=3, route=route)
    assert built.to_bytes() == tallyset.index(present(BASKETS), min_count=20, max_size=3).to_bytes()
    assert columns.count("block") == fetches


@pytest.mark.parametrize("route", ["local", "distributed"])
def test_the_long_form(spark, route):
    rows = [
        {"day": number % 2, "till": f"t{number // 2}", "sku": item}
        for number, basket in enumerate(present(random_baskets(NUMBERS)))
        for item in basket
    ]
    untidy = [{"day": 0, "till": till, "sku": 5} for till in (" t1 ", "", None)]
    table = pa.Table.from_pylist(rows[::2] + untidy + rows[1::2])
    options = {"id": ["day", "till"], "item": "sku", "min_count": 4, "max_size": 3}
    with pytest.warns(tallyset.DataWarning, match="left out: 2"):
        built = tallyset.spark.index(distribute(spark, table), route=route, **options)
    with pytest.warns(tallyset.DataWarning):
        assert built.to_bytes() == tallyset.index(table, **options).to_bytes()


def test_a_long_result_is_listed_by_an_executor(frame, monkeypatch):
    monkeypatch.setattr(_listing, "DRIVER_ROWS", 10)
    found = tallyset.spark.mine(frame, kind="frequent", min_count=2)
    assert not found.isLocal()
    expected = tallyset.mine(present(BASKETS), kind="frequent", min_count=2).to_dict()
    assert counts_of(found) == expected


def test_each_group_is_mined_on_its_own(spark):
    groups = {
        ("north", 1): random_baskets(WORDS, seed=2),
        ("north", 2): [["tea", "jam"], ["tea"]],
        (None, 1): random_baskets(WORDS, count=40, seed=3),
        ("south", 1): [["jam"], None],
    }
    rows = [(*key, basket) for key, baskets in groups.items() for basket in baskets]
    frame = spark.createDataFrame(rows, "store string, month int, goods array<string>")
    options = {"kind": "closed", "min_support": 0.2}
    found = tallyset.spark.mine(
        frame, items_col="goods", by=["store", "month"], with_="tea", without="NA", **options
    )
    assert found.columns == ["store", "month", "items", "count", "support"]
    expected = set()
    for key, baskets in groups.items():
        kept = [set(basket) - {"NA"} for basket in present(baskets)]
        expected |= {
            (*key, items, count, count / len(kept))
            for items, count in tallyset.mine(kept, **options)
            if "tea" in items
        }
    assert {key[:2] for key in expected} == set(groups) - {("south", 1)}
    assert {(*row[:2], tuple(row[2]), *row[3:]) for row in found.collect()} == expected


@pytest.mark.parametrize(
    ("item_type", "first", "second"),
    [
        ("short", 3, -2),
        ("double", 0.1, 1e300),
        ("date", datetime.date(2024, 2, 29), datetime.date(1999, 1, 1)),
        ("decimal(5,2)", decimal.Decimal("1.50"), decimal.Decimal("-7.25")),
    ],
)
def test_items_come_back_with_their_type(spark, item_type, first, second):
    frame = in_partitions(spark, [[first, second], [first]], item_type, [2])
    found = tallyset.spark.mine(frame, kind="closed", min_count=1)
    assert found.schema["items"].dataType == frame.schema["items"].dataType
    assert counts_of(found) == {frozenset([first]): 2, frozenset([first, second]): 1}


@pytest.mark.parametrize("route", ["local", "distributed"])
def test_no_baskets_give_an_empty_typed_result(frame, route):
    found = tallyset.spark.mine(frame.where("items IS NULL"), min_support=0.5, route=route)
    assert found.dtypes == [("items", "array<string>"), ("count", "bigint"), ("support", "double")]
    assert found.count() == 0


@pytest.mark.parametrize(
    ("route", "step"),
    [("local", "collect"), ("distributed", "as_source"), ("distributed", "_count")],
)
def test_input_that_changes_when_read_again_is_refused(spark, monkeypatch, route, step):
    take_step = getattr(_cluster._Cluster, step)

    def lose_the_cache_first(*given):
        spark.catalog.clearCache()
        return take_step(*given)

    monkeypatch.setattr(_cluster._Cluster, step, lose_the_cache_first)
    frame = spark.range(8, numPartitions=1).selectExpr(
        "array(string(id % 3), reflect('java.lang.System', 'nanoTime')) items"
    )
    with pytest.raises(tallyset.DataError, match="baskets changed"):
        tallyset.spark.index(frame, min_count=2, route=route)


def test_a_spark_that_refuses_to_cache_gives_the_same_index(frame, monkeypatch, capsys):
    def refuse(*given):
        raise AnalysisException("[NOT_SUPPORTED_WITH_SERVERLESS] PERSIST TABLE is not supported")

    monkeypatch.setattr(type(frame), "persist", refuse)
    monkeypatch.setattr(type(frame), "unpersist", refuse)
    built = tallyset.spark.index(frame, min_count=20, max_size=3, route="distributed")
    assert built.to_bytes() == tallyset.index(present(BASKETS), min_count=20, max_size=3).to_bytes()
    assert "no cache" in capsys.readouterr().err


def test_an_old_pyspark_is_refused_with_the_oldest_that_works():
    program = "import pyspark; pyspark.__version__ = '3.4.4'; import tallyset.spark"
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert "needs PySpark 3.5 or later, not 3.4.4" in done.stderr


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("raise ImportError('it needs a later NumPy')", "it needs a later NumPy"),
        ("import absent", "tallyset.spark needs absent; install it with"),
    ],
)
def test_a_library_that_cannot_be_imported_gives_its_reason(tmp_path, source, message):
    (tmp_path / "pyspark.py").write_text(source)
    command = [sys.executable, "-c", "import tallyset.spark"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert message in done.stderr.splitlines()[-1]


def test_a_budget_gives_the_index_of_one_machine(frame):
    budget = len(tallyset.index(present(BASKETS), min_count=30, max_size=3).to_bytes())
    built = tallyset.spark.index(frame, max_bytes=budget, max_size=3, route="distributed")
    expected = tallyset.index(present(BASKETS), max_bytes=budget, max_size=3)
    assert built.to_bytes() == expected.to_bytes()


def test_a_store_of_baskets_is_made_on_the_driver(frame):
    store = tallyset.spark.index(frame, kind="baskets")
    assert store.to_bytes() == tallyset.index(present(BASKETS), kind="baskets").to_bytes()
    with pytest.raises(tallyset.UsageError, match="driver"):
        tallyset.spark.index(frame, kind="baskets", route="distributed")


def test_a_failure_frees_the_cache(spark, frame):
    with pytest.raises(tallyset.UsageError, match="tae"):
        tallyset.spark.mine(frame, min_count=2, with_="tae")
    assert not has_cached_frames(spark)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"items_col": "id"}, "not an array"),
        ({"items_col": "nested"}, "cast them to string"),
        ({"id": "id"}, "both id= and item="),
        ({"route": "cluster"}, "route must be"),
        ({"partitions": 0}, "1 or more"),
        ({"kind": "clsoed"}, "clsoed"),
        ({"by": "count"}, "rename"),
    ],
)
def test_bad_usage_is_refused_before_any_row_is_read(spark, options, message):
    frame = spark.range(1).selectExpr(
        "id", "array(raise_error('read') || '') items", "array(array(1)) nested", "1 count"
    )
    with pytest.raises(tallyset.UsageError, match=message):
        tallyset.spark.mine(frame, min_count=1, **options)


def test_spark_listens_on_loopback_only(spark):
    addresses = {
        connection.laddr.ip
        for process in (driver_jvm(), *driver_jvm().children(recursive=True))
        for connection in process.net_connections()
        if connection.status == psutil.CONN_LISTEN
    }
    assert addresses
    assert addresses <= {"127.0.0.1", "::ffff:127.0.0.1"}


def test_one_table_of_awkward_types_gives_the_baskets_of_one_machine(spark):
    # The two times are both 01:30 in New York, and a double cannot tell the orders apart.
    rows = spark.sql(
        """SELECT CAST(number AS decimal(38, 9)) `order`, timestamp_seconds(second) time,
                  unhex(till) till, item
           FROM VALUES (100000000000000001, 1730611800, '0020', ' tea'),
                       (100000000000000001, 1730611800, '0020', 'jam'),
                       (100000000000000002, 1730611800, '0020', 'tea'),
                       (100000000000000002, 1730615400, '0020', 'tea'),
                       (100000000000000002, 1730615400, '0009', '007'),
                       (100000000000000002, 1730615400, '0009', ''),
                       (100000000000000003, 1730615400, '0009', NULL)
                AS rows(number, second, till, item)"""
    )
    options = {"id": ["order", "time", "till"], "item": "item", "min_count": 1}
    built = tallyset.spark.index(rows, **options)
    assert (built.baskets, built.item_counts()) == (5, {"tea": 3, "jam": 1, "007": 1})
    for table in (collect(rows), rows.toPandas()):
        assert built.to_bytes() == tallyset.index(table, **options).to_bytes()
