"""Each form of a file reads as the clean one does, or is refused with its cause."""

import gzip
import json
import os
import shlex
import struct
from collections import Counter
from itertools import combinations

import pytest

SHOP = [["tea", "jam", "rye"], ["tea", "jam"], ["tea"], ["oil, olive", "jam"]]
ORDERS = "order,product,quantity\n1,tea,2\n2,tea,1\n1,jam,1\n3,rye,-1\n2,jam,4\n4,tea,1\n"
ORDER_BASKETS = [["tea", "jam"], ["tea", "jam"], ["rye"], ["tea"]]
LONG = ("--id", "order", "--item", "product")
TABLE = ("--layout", "table")
ARFF = (
    "% a comment\n@RELATION shop\n\n@attribute 'hot drink' {none, 'green tea'}\n"
    "@Attribute jam {0,1} % which kind\n@attribute price real\n@DATA\n"
)
ARFF_BASKETS = [["hot drink=green tea", "jam=0", "price=2.5"], ["hot drink=none", "price=0"]]


def zstd(data):
    """One frame with one uncompressed block."""
    return (
        b"\x28\xb5\x2f\xfd\x20"
        + bytes([len(data)])
        + struct.pack("<I", len(data) * 8 + 1)[:3]
        + data
    )


def assert_reads(tallyset, baskets, *arguments, **options):
    expected = Counter(
        frozenset(subset)
        for basket in baskets
        for size in range(len(basket) + 1)
        for subset in combinations(basket, size)
    )
    every_set = ("-c", 1, "--kind", "frequent", "--min-size", 0)
    assert tallyset.sets(*arguments, *every_set, **options) == expected


CLEAN = 'tea,jam,rye\ntea,jam\ntea\n"oil, olive",jam\n'
FORMS = {
    "ragged": (CLEAN, (), SHOP),
    "windows": ("\ufeff" + CLEAN.replace("\n", "\r\n"), (), SHOP),
    "old mac": (CLEAN.replace("\n", "\r"), (), SHOP),
    "mixed line ends": ('tea,jam,rye\r\r\ntea,jam\rtea\n"oil, olive",jam', (), SHOP),
    "semicolons": ("tea;jam;rye\ntea;jam\ntea\noil, olive;jam\n", (), SHOP),
    "tabs": ("tea\tjam\trye\ntea\tjam\ntea\noil, olive\tjam\n", (), SHOP),
    "pipes": ("tea | jam | rye\ntea | jam\ntea\noil, olive | jam\n", (), SHOP),
    "spaces": ('tea jam  rye\n tea\tjam \ntea\n"oil, olive" jam\n', ("--separator", " "), SHOP),
    "padded": ('tea,jam,rye\ntea,jam,\n,,\ntea,,\n"oil, olive",jam,\n', (), SHOP),
    "spaced": ('tea, jam, rye\n  \ntea,\u00a0jam\ntea \n  "oil, olive" , jam\n', (), SHOP),
    "sep line": ("sep=:\ntea:jam:rye\ntea:jam\ntea\noil, olive:jam\n", (), SHOP),
    "skipped title": ("Sales\n\n" + CLEAN, ("--skip-lines", 1), SHOP),
    "json lines": ("".join(json.dumps(basket) + "\n\n" for basket in SHOP), (), SHOP),
    "gzip members": (
        gzip.compress(CLEAN[:9].encode()) + gzip.compress(CLEAN[9:].encode()),
        (),
        SHOP,
    ),
    "zstd frames": (zstd(CLEAN[:9].encode()) + zstd(CLEAN[9:].encode()), (), SHOP),
    "utf-16": (gzip.compress(CLEAN.encode("utf-16")), ("--encoding", "utf-16"), SHOP),
    "cp1252": (
        b"caf\xe9,\x80\ncaf\xe9\n",
        ("--encoding", "windows-1252"),
        [["café", "€"], ["café"]],
    ),
    "repeats": ("a,a,b\na,b\na\n", (), ["ab", "ab", "a"]),
    "NA": (
        'tea\ntea,jam,rye\njam,,\n"oil, olive",NA\n',
        (),
        [["tea"], ["tea", "jam", "rye"], ["jam"], ["oil, olive", "NA"]],
    ),
    "mostly pairs": ("x,y\nx,y\nx,y\nx,y\nx\nz\n", (), ["xy"] * 4 + ["x", "z"]),
    "quotes": ('5" nail,"a ""b""","c\r\nd"\ne\n', (), [['5" nail', 'a "b"', "c\nd"], ["e"]]),
    "fimi": (" 1 2\t3 \n\n007 7 7 -1\n", (), ["123", ["007", "7", "-1"]]),
    "kept blanks": ("\n1 2\n \n2\n", ("--keep-empty",), ["", "12", "", "2"]),
    "spmf": (
        '@CONVERTED_FROM_TEXT\n@ITEM=1=green tea\n# a "note\n1 2 3\n@ITEM=2=a=b\n% more\n1\n',
        (),
        [["green tea", "a=b", "3"], ["green tea"]],
    ),
    "json values": (
        '[1, 2.5, null, "\\u00e9\\"\\ud83d\\ude00"]\n[]\n',
        (),
        [["1", "2.5", 'é"😀'], []],
    ),
    "case merged": (
        "Été,tea\nÉté,TEA,tea\néTÉ\n",
        ("--ignore-case",),
        [["Été", "tea"]] * 2 + [["Été"]],
    ),
    "long": (
        "i,t\n1,a\n2,a\n1,b\n3,c\n2,b\n1,a\n",
        ("--id", "i", "--item", "t"),
        ["ab", "ab", "c"],
    ),
    "long titled": ("Orders, March\nExported,today,\n\n" + ORDERS, LONG, ORDER_BASKETS),
    "long joined": (ORDERS + ORDERS, LONG, ORDER_BASKETS),
    "long upper case": (ORDERS.replace("order,product", "ORDER , Product"), LONG, ORDER_BASKETS),
    "long trailing": (ORDERS.replace(",", ";").replace("\n", ";\n") + ";;;\n", LONG, ORDER_BASKETS),
    "long blanks": ("order,product\n1,a\n,b\n2,\n", LONG, ["a", ""]),
    "long footer": (ORDERS + "Total,6\n", (*LONG, "--skip-bad-rows"), ORDER_BASKETS),
    "long headless": (
        "1 5\n2 5\n1 6\n",
        ("--no-header", "--id", 1, "--item", 2, "--separator", " "),
        ["56", "5"],
    ),
    "one-hot": ("a,b,c\n1,0,0\n0,0,0\n,,\nTRUE,yes,\n", (), ["a", "", "ab"]),
    "one-hot reals": ("a,b\n1.000e+00,0.000e+00\n1.0,1\n", (), ["a", "ab"]),
    "one-hot titled": ("Survey,,\n,,\na,b,c\n1,0,0\n1,1,0\n", (), ["a", "ab"]),
    "one-hot indexed": (",a,b\n0,1,0\n1,1,1\n2,0,1\n", (), ["a", "ab", "b"]),
    "one-hot with ids": ("id,a,b\n7,1,0\n8,1,1\n", ("--ignore", "ID"), ["a", "ab"]),
    "table": ("x,y\n1,?\n,b\n", TABLE, [["x=1", "y=?"], ["y=b"]]),
    "table titled": ("Report\nBy,me\n\nx,y,z\n1,2,3\n", TABLE, [["x=1", "y=2", "z=3"]]),
    "table headless": ("a,b\n", (*TABLE, "--no-header"), [["1=a", "2=b"]]),
    "baskets with ids": (
        "id,items\n7,a,b\n8,a\n",
        ("--layout", "baskets", "--ignore", "id"),
        ["ab", "a"],
    ),
    "dense arff": (ARFF + "'green tea', 0,2.5\n% gap\n\nnone,?,0\n", (), ARFF_BASKETS),
    "sparse arff": (ARFF + '{0 "green tea", 2 2.5}\n{1 ?}\n', (), ARFF_BASKETS),
    "one-hot arff": (
        ARFF + "{1 1}\n{}\n",
        ("--layout", "onehot", "--ignore", "hot drink"),
        [["jam"], []],
    ),
}


@pytest.mark.parametrize("form", FORMS)
def test_form(tallyset, form):
    content, arguments, baskets = FORMS[form]
    assert_reads(tallyset, baskets, tallyset.write("data", content), *arguments)
    assert_reads(tallyset, baskets, "-", *arguments, stdin=content)


MANY = "1 2 3\n" * 20_000
REFUSALS = {
    "order table": (ORDERS, (), 2, '"order", "product" and "quantity"'),
    "titled table": ("Orders\n\n" + ORDERS, (), 2, "--id order --item product"),
    "padded title": ("Orders,,\n" + ORDERS, (), 2, "--layout baskets --skip-lines 2"),
    "table with a stray row": (ORDERS + "Total\n", (), 2, "--layout table"),
    "table without a header": ("1,a\n1,b\n2,a\n", (), 2, "--no-header --id 1 --item 2"),
    "trailing separators": ("1,a,\n1,b,\n2,a,\n", (), 2, "--layout baskets"),
    "header over padding": ("first,second\na,b\na,\n", (), 2, "--skip-lines 1"),
    "header over baskets": ("Items\n" + CLEAN, (), 2, "--skip-lines 1"),
    "title over baskets": ("Sales\n\n" + CLEAN * 3, (), 2, "--skip-lines 2"),
    "comments over baskets": ("# Source: till\n# Day: 3\n" + CLEAN, (), 2, "--skip-lines 2"),
    "table with unquoted commas": (ORDERS + "5,oil, olive,1\n6,tea,1\n" * 8, (), 2, "--id order"),
    "comment over json": ('// tills\n["a"]\n["b"]\n', (), 1, "line 1: expected an array"),
    "dirty number": (
        "n\n" + "".join(f"{n}\n" for n in range(20)) + "#DIV/0!\n",
        TABLE,
        1,
        "#DIV/0!",
    ),
    "title over integers": ("Sales\n1 2\n2 3\n", (), 1, 'line 1: "Sales" is not an integer'),
    "one-hot with ids": ("id,a,b\n7,1,0\n8,1,1\n", (), 2, "--layout onehot --ignore id"),
    "words": ("tea jam\ntea\n", (), 2, "--separator ' '"),
    "two separators": ("a;b,c\nd,e;f;g\n", (), 2, "--separator semicolon"),
    "late word": (MANY + "1 x\n", (), 1, 'line 20001: "x"'),
    "late category": (
        "a,b\n" + "0,1\n" * 30_000 + "0,2\n",
        (),
        1,
        'line 30002: the one-hot column "b"',
    ),
    "unclosed quote": ('a,b\nc,"d\ne\n', (), 1, "line 2: unclosed quote"),
    "text after a quote": ('a,"b\nc,"d"\n', (), 1, "line 1: the quoted field"),
    "latin-1": (b"a,b\ncaf\xe9\n", (), 1, "line 2: the text is not UTF-8; name its encoding"),
    "utf-16": (CLEAN.encode("utf-16"), (), 1, "--encoding utf-16"),
    "wrong encoding": (b"a,b\n\x81\n", ("--encoding", "windows-1252"), 1, "line 2: this is not"),
    "unknown encoding": (CLEAN, ("--encoding", "klingon"), 2, "unknown encoding"),
    "binary": (b"\x7fELF\x02\0\0", (), 1, "binary"),
    "parquet": (b"PAR1\x15\x04", (), 1, "Parquet file"),
    "excel": (b"PK\x03\x04", (), 1, "tallyset.read(path)"),
    "cut gzip": (gzip.compress(MANY.encode())[:-5], (), 1, "cut short"),
    "cut zstd": (zstd(CLEAN.encode())[:-5], (), 1, "cut short"),
    "damaged gzip": (gzip.compress(CLEAN.encode())[:-8] + bytes(8), (), 1, "cannot decompress"),
    "json objects": ('{"items": ["a"]}\n', (), 1, "one flat array"),
    "python lists": ("['a', 'b']\n", (), 2, "--split comma"),
    "unknown column": (ORDERS, ("--id", "no", "--item", "product"), 2, 'no column "no"'),
    "item alone": (ORDERS, ("--item", "product"), 2, "needs both"),
    "wide row": (ORDERS + "5,oil, olive,1\n", LONG, 1, "line 8: the row has 4 fields"),
    "repeated name": ("a,a\nx,y\n", TABLE, 1, 'two columns called "a"'),
    "unnamed column": ("a,,c\nx,y,z\n", TABLE, 1, "column 2"),
    "no columns": ("1 2\n", ("--where", "a=1"), 2, "no columns"),
    "bad condition": (ORDERS, (*LONG, "--where", "quantity"), 2, "not a condition"),
    "unordered text": (ORDERS, (*LONG, "--where", "product>1"), 1, '"tea", which is not a number'),
    "local date": (ORDERS, (*LONG, "--where", "order>31/01/2024"), 2, "2024-01-31"),
    "decimal comma": (
        "order;product;n\n1;a;2,5\n",
        (*LONG, "--where", "n>0"),
        1,
        "--decimal-comma",
    ),
    "arff weight": (ARFF + "none,0,1,{3}\n", (), 1, "line 8: the row has an instance weight"),
    "arff index": (ARFF + "{3 1}\n", (), 1, "line 8"),
    "long label": ("a,b\nc\n" + "x" * 65_537, (), 3, "line 3: the label"),
}


@pytest.mark.parametrize("fault", REFUSALS)
def test_refusal(tallyset, fault):
    content, arguments, status, cause = REFUSALS[fault]
    run = tallyset("info", tallyset.write("data", content), *arguments, status=status)
    assert cause in run.err
    assert run.out == ""


def test_every_offered_command_runs(tallyset):
    tallyset.write("my orders.csv", ORDERS.replace("product", "product's $name"))
    lines = tallyset("info", "my orders.csv", status=2).err.splitlines()
    commands = [shlex.split(line)[1:] for line in lines if line.startswith("    tallyset ")]
    assert [tallyset.records(*command)[0]["baskets"] for command in commands] == [4, 6, 6, 7]


@pytest.mark.parametrize(
    ("condition", "kept"),
    [
        ("n>0", "ab"),
        ("n >= 7", "b"),
        ("N<1", "c"),
        ("n=7", "b"),
        ("n!=7", "acde"),
        ("n=", "d"),
        ("n!=", "abce"),
        ("code=007", "a"),
        ("code=7", "b"),
        ("day>=2024-02", "bc"),
    ],
)
def test_where(tallyset, condition, kept):
    rows = "a,1,007,2024-01-31\nb,7.0,7,2024-02-01\nc,-1,x,2025-01-01T10:00\nd,,y,\ne,NA,z,NA\n"
    path = tallyset.write("data", "product,n,code,day\n" + rows)
    assert_reads(tallyset, kept, path, "--id", "code", "--item", "product", "--where", condition)


def item_counts(tallyset, *arguments):
    (info,) = tallyset.records("info", *arguments, "--top", 1000)
    return {entry["item"]: entry["count"] for entry in info["most_frequent"]}


def test_many_valued_numbers_go_into_quantile_ranges(tallyset):
    rows = "".join(f"{n / 2};{n % 2};{n % 12 + 1:02}\n" for n in range(1, 25))
    text = "age;rating;month\n" + rows + "NA;0;01\n"
    path = tallyset.write("data", text)
    only_age = (*TABLE, "--ignore", "month", "--ignore", "rating")
    ranges = {"age=(-inf,3]": 6, "age=(3,6]": 6, "age=(6,9]": 6, "age=(9,inf)": 6, "age=NA": 1}
    assert item_counts(tallyset, path, *only_age) == ranges
    assert len(item_counts(tallyset, path, *only_age, "--bins", 2)) == 3
    assert len(item_counts(tallyset, path, *only_age, "--bins", 0)) == 25
    assert len(item_counts(tallyset, path, *TABLE)) == 5 + 2 + 12
    assert 'quantile bins: "age" into 4' in tallyset("info", path, *TABLE).err

    commas = tallyset.write("commas", text.replace(".", ","))
    assert "--decimal-comma" in tallyset("info", commas, *only_age, status=2).err
    assert item_counts(tallyset, commas, *only_age, "--decimal-comma") == ranges


def test_several_files_are_one_data_set(tallyset):
    first = tallyset.write("first", "order,product\n1,tea\n2,tea\n")
    second = tallyset.write("second", gzip.compress(b"Product;Order\njam;1\n"))
    empty = tallyset.write("empty", "")
    assert_reads(tallyset, [["tea", "jam"], ["tea"]], empty, first, second, *LONG)
    columns = [["order=1", "product=tea"], ["order=2", "product=tea"], ["order=1", "product=jam"]]
    assert_reads(tallyset, columns, first, second, *TABLE)
    fimi = tallyset.write("fimi", "1 2")
    assert_reads(tallyset, ["12", "2a", ""], fimi, "-", empty, stdin='[2, "a"]\n[]')
    assert "other columns" in tallyset("info", first, "-", *TABLE, stdin=ORDERS, status=1).err
    assert "same one" in tallyset("info", fimi, "-", stdin="a,b\n0,1\n", status=2).err


@pytest.mark.parametrize(
    ("content", "arguments", "said"),
    [
        (CLEAN, (), "4 baskets, 4 items (comma-separated baskets)"),
        ("Orders\n" + ORDERS, LONG, "1 title row skipped"),
        (ORDERS, (*LONG, "--where", "quantity>0"), '1 row left out by "quantity>0"'),
        ("order,product\n1,a\n,b\n", LONG, "1 row with a blank id"),
        (ORDERS + "x\n", (*LONG, "--skip-bad-rows"), "1 row with the wrong number of fields"),
        ("tea,Tea,jam\ntea\n", (), 'differ only in case are kept apart: "tea" and "Tea"'),
        ("0 1 1 0 0 0\n1 0 0 0 0 1\n", (), "one-hot matrix"),
        ("a,x\na,y\nb,x\n", TABLE, "--no-header"),
        ("what,was,sold\n" + CLEAN * 9, (), "shares no item"),
        (
            "order,items\n" + "".join(f"{n},a{',b,c'[: n % 3 * 2]}\n" for n in range(30)),
            (),
            "an id",
        ),
        ("caf\u00e9,a\ncafe\u0301\n", (), "look alike"),
        ("green tea,a\ngreen\u00a0tea\n", (), "look alike"),
        ("x,n\na,1\nb,2\nTotal,3\n", TABLE, "looks like a total"),
        ("n\n" + "".join(f"${n}\n" for n in range(20)), TABLE, '"$0" is not a plain number'),
        ("", (), "holds no data"),
    ],
)
def test_the_summary_says_what_was_read(tallyset, content, arguments, said):
    assert said in tallyset("info", "-", *arguments, stdin=content).err


def test_lines_that_are_one_quoted_list_are_named_as_such(tallyset):
    lines = '"tea"\n"tea,jam"\n"jam,rye"\n"tea"\n'
    assert "commas only inside quotes" in tallyset("info", "-", stdin=lines, status=2).err
    assert tallyset.records("info", "-", "--separator", "comma", stdin=lines)[0]["items"] == 3


def test_paths_that_are_no_files(tallyset):
    assert "No such file" in tallyset("info", "missing.csv", status=1).err
    assert "directory" in tallyset("info", ".", status=1).err
    assert "only once" in tallyset("info", "-", "-", status=2).err
    assert tallyset.records("info", os.devnull)[0]["baskets"] == 0


def test_reading_keeps_to_the_memory_limit(tallyset):
    path = tallyset.write("data.gz", gzip.compress(b"1 2 3 4 5 6 7 8\n" * 100_000) * 20)
    assert "memory" in tallyset("info", path, "--memory-limit", "32M", status=3).err


def test_an_endless_line_is_refused(tallyset):
    path = tallyset.write("data.gz", gzip.compress(b"1 2\n") + gzip.compress(b"1 " * 2**19) * 70)
    assert "line 2: the line is longer" in tallyset("info", path, status=3).err


def test_info_on_data(tallyset):
    path = tallyset.write("data", CLEAN + "\n\x1b[2J\n")
    (info,) = tallyset.records("info", path, "--keep-empty", "--top", 1)
    figures = ("baskets", "items", "occurrences", "largest_basket", "empty_baskets")
    assert [info[name] for name in figures] == [6, 5, 9, 3, 1]
    assert info["most_frequent"] == [{"item": "jam", "count": 3}]
    assert tallyset("info", path).rows[0]["layout"] == "baskets"
    table = tallyset("info", path, "--format", "table").out
    assert '"oil, olive"' in table
    assert "\x1b" not in table


def test_an_index_is_recognised_by_content(tallyset):
    tallyset("index", tallyset.write("orders", ORDERS), *LONG, "-c", 2, "-o", "stored")
    stored = (tallyset.folder / "stored").read_bytes()
    (info,) = tallyset.records("info", "stored")
    figures = ("baskets", "items", "kind", "min_count", "sets")
    assert [info[name] for name in figures] == [4, 3, "ndi", 2, 3]
    assert ["id", "order"] in info["read_with"]
    assert tallyset.records("info", "-", stdin=gzip.compress(stored)) == [info]
    assert "index" in tallyset("info", "orders", "stored", *LONG, status=2).err
    assert "index" in tallyset("info", tallyset.write("x.tally", CLEAN), status=1).err
