"""A file is read right at once, or the first command that its refusal offers reads it right."""

import json
import random
import shlex
from collections import Counter

import pytest

WORDS = ["tea", "jam", "rye", "oil", "figs", "salt", "milk"]
RANDOM = random.Random(5)
BASKETS = [RANDOM.sample(WORDS, RANDOM.randint(1, 4)) for _ in range(30)]
NUMBERED = [[str(WORDS.index(word) + 1) for word in basket] for basket in BASKETS]
LONG = ("--id", "order", "--item", "product")


def lines(row, header=None, baskets=BASKETS):
    """A file with `row(number, basket)` for each basket."""
    rows = [row(number, basket) for number, basket in enumerate(baskets, 1)]
    return "".join(f"{text}\n" for text in ([header] if header else []) + rows)


def padded(basket, padding=""):
    return ",".join([*basket, *[padding] * 4][:4])


def flags(present, absent):
    return lambda _, basket: ",".join(present if word in basket else absent for word in WORDS)


def quantities(number, basket):
    return f"{number}," + flags(str(number % 3 + 1), "0")(number, basket)


def long_rows(row):
    return lambda number, basket: "\n".join(row.format(n=number, item=item) for item in basket)


def utilities(_, basket):
    return f"{' '.join(basket)}:{2 * len(basket)}:{' '.join('2' * len(basket))}"


NAMES = ",".join(WORDS)
ARFF = "@relation r\n" + "".join(f"@attribute {word} {{0,1}}\n" for word in WORDS) + "@data"
WORD_FORMS = {
    "pipes in cells": lines(lambda n, b: f"{n},{'|'.join(b)}", "order,goods"),
    "semicolons in cells": lines(lambda n, b: f"A{n},{'; '.join(b)},x", "order,goods,till"),
    "spaces in cells": lines(lambda n, b: f"{n},{' '.join(b)}", "order,goods"),
    "cells without a header": lines(lambda n, b: f"{n}\t{','.join(b)}"),
    "python lists in cells": lines(lambda n, b: f'{n},"{b}",{len(b)}', "order,goods,pieces"),
    "tuples in cells": lines(lambda n, b: f'{n},"{tuple(b)}"', ",goods"),
    "numpy arrays in cells": lines(lambda n, b: f"{n},{str(b).replace(',', '')}", "order,goods"),
    "json in cells": lines(lambda n, b: f"{n}\t{json.dumps(b)}", "order\tgoods"),
    "quoted lines": lines(lambda _, b: f'"{",".join(b)}"'),
    "quoted lines under a header": lines(lambda _, b: f'"{",".join(b)}"', "goods"),
    "padded quoted lines": lines(lambda _, b: f'"{",".join(b)}",""'),
    "python lists as lines": lines(lambda _, b: str(b)),
    "braces as lines": lines(lambda _, b: "{" + ",".join(b) + "}"),
    "bare brackets as lines": lines(lambda _, b: "[" + ", ".join(b) + "],"),
    "single quotes": lines(lambda _, b: ",".join(f"'{word}'" for word in b)),
    "single quotes, long": lines(long_rows("{n},'{item}'"), "'order','product'"),
    "size column": lines(lambda _, b: f"{len(b)},{padded(b)}", "pieces,a,b,c,d"),
    "titled size column": lines(lambda _, b: f"{len(b)},{padded(b)}", "Sales\n\npieces,a,b,c,d"),
    "size first": lines(lambda _, b: f"{len(b)},{','.join(b)}"),
    "id first": lines(lambda n, b: f"T{n},{','.join(b)}"),
    "id first under a header": lines(lambda n, b: f"{n},{','.join(b)}", "order,goods"),
    "date and id first": lines(lambda n, b: f"{n},2024-01-0{n % 9 + 1},{padded(b)}"),
    "row names": lines(lambda n, b: f"{n},{','.join(b)}", ",goods"),
    "pandas header": lines(lambda _, b: padded(b), "0,1,2,3"),
    "pandas header and index": lines(lambda n, b: f"{n - 1},{padded(b)}", ",0,1,2,3"),
    "NA padding": lines(lambda _, b: padded(b, "NA")),
    "NA padding from R": lines(lambda n, b: f'"{n}",{padded(b, "NA")}', '"","V1","V2","V3","V4"'),
    "comments and spaces": lines(
        lambda n, b: "  ".join(b) + ("\n# later" if n == 9 else ""), "# one, two\n# three\n"
    ),
    "comments and commas": lines(
        lambda n, b: ",".join(b) + ("\n# later" if n == 9 else ""), "# from the till"
    ),
    "side note": lines(long_rows("{n},{item},,"), "order,product,,")
    .replace(",,\n", ",,seen\n", 2)
    .replace("product,,seen", "product,,"),
    "quantities": lines(quantities, "order," + NAMES),
    "t and ?": lines(flags("t", "?"), NAMES),
    "1 and NA": lines(flags("1", "NA"), NAMES),
    "x and blank": lines(flags("x", ""), NAMES),
    "boolean arff": lines(flags("1", "0"), ARFF),
}
INTEGER_FORMS = {
    "quest rows": lines(long_rows("{n:>9} {n:>9} {item:>9}"), baskets=NUMBERED),
    "id and item": lines(long_rows("{n}\t{item}"), baskets=NUMBERED),
    "id and item under a header": lines(long_rows("{n} {item}"), "tid item", NUMBERED),
    "id, item and quantity": lines(long_rows("{n} {item} 1"), baskets=NUMBERED),
    "quest baskets": lines(lambda n, b: f"{n} {n} {len(b)} {' '.join(b)}", baskets=NUMBERED),
    "numbered baskets": lines(lambda n, b: f"{n} {' '.join(b)}", baskets=NUMBERED),
    "pandas header": lines(lambda _, b: padded(b), "0,1,2,3", NUMBERED),
    "utilities": lines(utilities, "@CONVERTED_FROM_TEXT", NUMBERED),
}


def offers(run):
    """Each offered command's arguments, with the line below it."""
    rows = [*run.err.splitlines(), ""]
    return [
        (shlex.split(row)[1:], rows[at + 1])
        for at, row in enumerate(rows)
        if row.startswith("    tallyset ")
    ]


def reading_of(run):
    (info,) = run.records
    return info["baskets"], {entry["item"]: entry["count"] for entry in info["most_frequent"]}


def read_or_follow(tallyset, content, *arguments):
    """Also checks that every offered command runs, and gives what the menu says."""
    path = tallyset.write("data", content)
    run = tallyset("info", path, *arguments, "--top", 99, "--format", "jsonl", status=None)
    if run.status == 0:
        return reading_of(run)
    assert offers(run), run.err
    readings = [reading_of(tallyset(*command)) for command, _ in offers(run)]
    for (baskets, _), (_, preview) in zip(readings, offers(run), strict=True):
        assert f"gives {baskets} basket" in preview
    return readings[0]


def summary(baskets):
    return len(baskets), Counter(item for basket in baskets for item in basket)


@pytest.mark.parametrize("form", WORD_FORMS)
def test_words(tallyset, form):
    assert read_or_follow(tallyset, WORD_FORMS[form]) == summary(BASKETS)


@pytest.mark.parametrize("form", INTEGER_FORMS)
def test_integers(tallyset, form):
    assert read_or_follow(tallyset, INTEGER_FORMS[form]) == summary(NUMBERED)


@pytest.mark.parametrize(
    ("form", "arguments"),
    [
        ("pipes in cells", ("--id", "order", "--item", "goods")),
        ("python lists in cells", ("--id", "pieces", "--id", "order", "--item", "goods")),
        ("comments and spaces", ("--separator", " ")),
        ("pipes in cells", ("--item", "goods")),
        ("pipes in cells", ("--layout", "baskets", "--ignore", "order")),
        ("padded quoted lines", ("--split", ",")),
        ("titled size column", ("--layout", "baskets", "--ignore", "pieces")),
        ("NA padding", ("--layout", "baskets")),
        ("quantities", ("--layout", "onehot")),
        ("side note", LONG),
    ],
)
def test_options_that_are_not_quite_enough(tallyset, form, arguments):
    assert read_or_follow(tallyset, WORD_FORMS[form], *arguments) == summary(BASKETS)


@pytest.mark.parametrize(
    "baskets",
    [
        [[a, b] for a in "12345" for b in "123456" if a < b],
        [[str(n) for n in RANDOM.sample(range(20), 3)] for _ in range(99)],
        [[str(RANDOM.randrange(start, start + 3)) for start in (1, 4, 7)] for _ in range(99)],
    ],
)
def test_integer_baskets_of_one_size_are_not_in_doubt(tallyset, baskets):
    content = lines(lambda _, basket: " ".join(basket), baskets=baskets)
    assert tallyset.records("info", "-", stdin=content)[0]["baskets"] == len(baskets)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("2 -1 4 5 -1 -2\n5 -1 -2\n", "sequences"),
        ("@CONVERTED_FROM_TEXT\n<0> 2 -1 <1> 4 -1 -2\n", "sequences"),
        ("+1 3:1 11:0.5\n-1 5:1\n", "libsvm"),
        ("1 2:3:1 2\n3:4:4\n1 2:3:1\n", "line 3: the line has 2 items and 1 value"),
        ("чай,сыр\nчай\n".encode("cp1251"), "windows-1251 (Cyrillic)"),
    ],
)
def test_other_data_is_refused_by_name(tallyset, content, cause):
    assert cause in tallyset("info", "-", stdin=content, status=1).err


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("a,b\nYes,\n,\n\n,Yes\n,\n", (4, {"a": 1, "b": 1})),
        ("a,b\n1,0\n,\n0,0\n", (2, {"a": 1})),
        ("a,b,a\n1,0,0\n1,1,1\n0,0,1\n", (3, {"a": 3, "b": 1})),
        ('goods,times\n"a,b",900\na,50\n"b,c",30\n', (980, {"a": 950, "b": 930, "c": 30})),
    ],
)
def test_small_tables(tallyset, content, expected):
    assert read_or_follow(tallyset, content) == expected


@pytest.mark.parametrize(
    ("cell", "members"),
    [
        ("[]", []),
        ("set()", []),
        ("frozenset({'a', 'b'})", ["a", "b"]),
        ('c("a", "b")', ["a", "b"]),
        ("('a',)", ["a"]),
        ("['a', None, nan, 'None']", ["a", "None"]),
        ("""["baker's yeast", 'oil, olive', 'it\\'s']""", ["baker's yeast", "oil, olive", "it's"]),
        ('["caf\\u00e9", "5\\" nail"]', ["café", '5" nail']),
        ("(new) tea, jam (large)", ["(new) tea", "jam (large)"]),
        ("'90s mix, a,, a", ["'90s mix", "a"]),
    ],
)
def test_the_members_of_a_list(tallyset, cell, members):
    content = 'n,goods\n1,"' + cell.replace('"', '""') + '"\n'
    for text, item in [(content, ("--item", "goods")), (cell, ())]:
        assert read_or_follow(tallyset, text, *item, "--split", ",") == summary([members])


def test_cells_that_only_look_like_lists(tallyset):
    content = WORD_FORMS["pipes in cells"]
    whole = [["|".join(basket)] for basket in BASKETS]
    arguments = ("--id", "order", "--item", "goods", "--split", "none")
    assert read_or_follow(tallyset, content, *arguments) == summary(whole)


def test_a_reading_that_fails_is_not_offered(tallyset):
    content = "order,product\n" + "1,tea\n1,jam\n" * 20_000 + '2,"rye"x\n'
    run = tallyset("info", tallyset.write("data", content), status=2)
    assert not offers(run)
    assert "line 40002" in run.err


def test_a_reading_that_gives_no_items_is_not_offered(tallyset):
    run = tallyset("info", tallyset.write("data", "['a', 'b']\n"), status=2)
    assert "--split comma" in run.err
    assert "0 items" not in run.err
