"""No row is lost and no value is rounded where reading leans on a library or a convention."""

import gzip
import struct

import pytest

LONG = ("--id", "order", "--item", "product")


def counts(tallyset, *arguments, **options):
    (info,) = tallyset.records("info", *arguments, "--top", 1000, **options)
    return {entry["item"]: entry["count"] for entry in info["most_frequent"]}


@pytest.mark.parametrize(("encoding", "last"), [("cp1258", "tea"), ("cp1255", "תה")])
def test_the_last_letter_is_not_held_back(tallyset, encoding, last):
    content = f"jam,rye\n{last}".encode(encoding)
    assert counts(tallyset, "-", "--encoding", encoding, stdin=content) == dict.fromkeys(
        ["jam", "rye", last], 1
    )


TIMES = {
    "a": "2024-01-30 23:59:59.5",
    "b": "2024-01-31",
    "c": "2024-01-31 10:00",
    "d": "2024-01-31T10:00:00-05:00",
    "e": "2024-01-31 9:05:00",
    "f": "2024-02-01 00:00:00",
}
NUMBERS = {
    "a": "9007199254740992",
    "b": "9007199254740993",
    "c": "9007199254740993.0",
    "d": "-9007199254740993",
    "e": "2.5499999999999998",
    "f": "9007199254740992.25",
}


@pytest.mark.parametrize(
    ("cells", "condition", "kept"),
    [
        (TIMES, "x<=2024-01-31", "abcde"),
        (TIMES, "x>2024-01-31", "f"),
        (TIMES, "x=2024-01-31", "bcde"),
        (TIMES, "x!=2024-01-31", "af"),
        (TIMES, "x<2024-01-31", "a"),
        (TIMES, "x<=2024-01", "abcde"),
        (TIMES, "x=2024-01-31 10:00:00", "cd"),
        (TIMES, "x>=2024-01-31 00:00", "bcdef"),
        (TIMES, "x<2024-01-31 10:00", "abe"),
        (TIMES, "x>2024-01-30 23:59:59.25", "abcdef"),
        (TIMES, "x>=2024-01-31T15:00Z", "df"),
        (NUMBERS, "x>9007199254740992", "bcf"),
        (NUMBERS, "x=9007199254740993", "bc"),
        (NUMBERS, "x<9007199254740992.5", "adef"),
        (NUMBERS, "x<-9007199254740992", "d"),
        (NUMBERS, "x=2.55", "e"),
    ],
)
def test_conditions_take_whole_days_and_exact_numbers(tallyset, cells, condition, kept):
    rows = "order,product,x\n" + "".join(f"1,{name},{x}\n" for name, x in cells.items())
    assert set(counts(tallyset, "-", *LONG, "--where", condition, stdin=rows)) == set(kept)


def test_arff_numbers_are_values_and_not_spellings(tallyset):
    header = "@relation r\n@attribute n numeric\n@attribute code {1,1.0}\n@data\n"
    rows = "1,1\n1.0,1.0\n+10e-1,1\n{1 1}\n0.0,1\n{0 -0}\n.50,1\n9007199254740993.0,1\n"
    assert counts(tallyset, "-", stdin=header + rows) == {
        "n=1": 3,
        "n=0": 3,
        "n=0.5": 1,
        "n=9007199254740993": 1,
        "code=1": 7,
        "code=1.0": 1,
    }


def test_a_very_wide_table_is_refused_before_it_is_held(tallyset):
    names = ",".join(f"c{n}" for n in range(200_000))
    path = tallyset.write("wide", names + "\n" + ("x," * 199_999 + "x\n") * 3)
    error = tallyset("info", path, "--layout", "table", "--memory-limit", "64M", status=3).err
    assert "memory for the columns" in error
    assert "--max-size" not in error


def zstd_frame(data, window_log):
    """One uncompressed block under a stated window, as `zstd --long` writes into a pipe."""
    block = struct.pack("<I", len(data) * 8 + 1)[:3]
    return b"\x28\xb5\x2f\xfd\x00" + bytes([(window_log - 10) << 3]) + block + data


@pytest.mark.parametrize(
    "content",
    [
        zstd_frame(b"1 2\n1\n", 31),
        zstd_frame(b"1 2\n1\n", 20) + bytes(512),
        gzip.compress(b"1 2\n1\n") + bytes(300_000),
        gzip.compress(b"1 2\n") + bytes(3) + gzip.compress(b"1\n") + bytes(1),
    ],
    ids=["long window", "padded zstd", "padded gzip", "padded members"],
)
def test_sound_compressed_files_are_read(tallyset, content):
    assert counts(tallyset, "-", stdin=content) == {"1": 2, "2": 1}


def test_bytes_after_compressed_data_are_named(tallyset):
    content = gzip.compress(b"1 2\n") + b"3 4\n"
    assert "appended" in tallyset("info", "-", stdin=content, status=1).err


@pytest.mark.parametrize(
    ("content", "arguments", "line"),
    [
        ('order,product\n1,"big pan\n2,tea\n3,jam\n4,nail 5"\n', LONG, 2),
        ('order,product\n1,tea\n1,"big pan\n2,nail 5"\n', LONG, 3),
        ('order,note,product\n1,"big,pan\n\n2,,tea\n3,5",nail\n', LONG, 2),
        ('x,y\na,"b\nc,d\ne,f"\n', ("--layout", "table"), 2),
        ('tea,jam,rye\ntea\njam,"big pan\ntea,jam\nnail 5"\n', (), 3),
    ],
)
def test_a_stray_quote_does_not_swallow_rows(tallyset, content, arguments, line):
    error = tallyset("info", "-", *arguments, stdin=content, status=1).err
    assert f"line {line}: the quote before" in error
    assert counts(tallyset, "-", *arguments, "--multiline", stdin=content)


def test_prose_of_several_lines_is_one_field(tallyset):
    content = 'order,product,address\n1,tea,"3 High St\nEly, Cambs, UK"\n2,tea,"a\n\nb"\n'
    assert counts(tallyset, "-", *LONG, stdin=content) == {"tea": 2}


@pytest.mark.parametrize(
    ("content", "arguments"),
    [
        (b"a,b\n\na\nb\n", ("--keep-empty",)),
        (
            b"order;product;n\n1;a;2,5\n1;b;1\n2;a;3\n3;b;-0,5\n",
            (*LONG, "--where", "n>0", "--decimal-comma"),
        ),
        (b"Sales\na b c\na caf\xe9\n", ("--skip-lines", 1, "--separator", " ", "--encoding", "l1")),
        (b"1,a\n1,b\n2,a\nx\n", ("--no-header", "--id", 1, "--item", 2, "--skip-bad-rows")),
    ],
)
def test_an_index_reads_its_data_as_it_did_before(tallyset, content, arguments):
    path = tallyset.write("data", content)
    tallyset("index", path, *arguments, "-c", 2, "-o", "data.tally")
    (answer,) = tallyset.records("query", "data.tally", "a & b", "--data", path)
    assert (answer["lower"], answer["upper"]) == (1, 1)
