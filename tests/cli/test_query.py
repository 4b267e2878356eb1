"""The `query` command: its grammar, its answers, batches and limits."""

import gzip
import json

import pytest

T = "abc ab ab ac d"


def answers(tallyset, source, *arguments, **options):
    records = tallyset.records("query", source, *arguments, **options)
    return [(record["lower"], record["upper"]) for record in records]


@pytest.fixture
def index(tallyset):
    tallyset("index", tallyset.baskets(T), "-c", 2, "-o", "t.tally")
    return "t.tally"


def test_counts_on_data(tallyset):
    counts = {
        "a & !b": 1,
        "b | c": 4,
        "!a & !b": 1,
        "b ^ c": 3,
        "a & !d": 4,
        "d | b & c": 2,
        "(d | b) & c": 1,
        "a ^ b & c": 3,
        "a | b ^ b": 4,
        "a ^ b ^ c ^ d ^ a": 4,
        "a & b | a & c | d & a | b & c | d": 5,
        "!!a": 4,
        "!(!(a))&!(b|d)": 1,
        "NOT a OR b AND NOT(c)": 3,
        "NOT ! NOT (NOT b)XOR(c)": 3,
        " a\t&\na ": 4,
    }
    found = answers(tallyset, tallyset.baskets(T), *counts)
    assert dict(zip(counts, found, strict=True)) == {f: (n, n) for f, n in counts.items()}


def test_an_infrequent_term_is_bounded_and_never_taken_as_zero(tallyset, index):
    found = answers(tallyset, index, "a & !d", "b | c", "a & b & c", "a & !b", "d")
    assert found == [(3, 4), (4, 5), (1, 1), (1, 1), (1, 1)]


def test_bounds_use_the_deeper_rules(tallyset):
    data = tallyset.baskets("abcd abc abde ce bde abe ace ade bce bde")
    tallyset("index", data, "-c", 1, "--max-size", 2, "-o", "pairs.tally")
    assert answers(tallyset, "pairs.tally", "a & b & c", "!a & !b & !c") == [(1, 2), (0, 1)]


def test_an_interval_shows_in_every_format(tallyset, index):
    assert tallyset.records("query", index, "a & !d") == [
        {"query": "a & !d", "lower": 3, "upper": 4, "estimate": 3.2}
    ]
    run = tallyset("query", index, "a & !d")
    assert run.rows == [{"query": '"a & !d"', "lower": "3", "upper": "4", "estimate": "3.2"}]
    assert "1 interval" in run.err
    assert (
        "about 3 (between 3 and 4)" in tallyset("query", index, "a & !d", "--format", "table").out
    )


def test_data_settles_an_interval(tallyset, index):
    shuffled = tallyset.write("same.csv", "d\nc,a\nb,a\nc,b,a\na,b\n")
    assert answers(tallyset, index, "a & !d", "b | c", "--data", shuffled) == [(4, 4), (4, 4)]


@pytest.mark.parametrize("words", ["abc ab ab ac", "abc ab ab ac e", "abc ab ab ad c"])
def test_other_data_is_refused(tallyset, index, words):
    other = tallyset.baskets(words, "other.jsonl")
    run = tallyset("query", index, "a", "--data", other, status=1)
    assert "not built from this data" in run.err


def test_labels_with_spaces_quotes_and_operators(tallyset):
    labels = ["whole milk", "salt and pepper", "R&D (old)", '7" pan', "AND", "ORANGE", "c:\\x"]
    rows = [json.dumps(labels[:count]) for count in range(1, len(labels) + 1)]
    data = tallyset.write("labels.jsonl", "\n".join(rows) + "\n")
    counts = {
        "whole milk & !salt and pepper": 1,
        "whole milk AND NOT ORANGE": 5,
        '"R&D (old)"': 5,
        '7" pan': 4,
        '"7"" pan"': 4,
        '"7\\" pan"': 4,
        '"AND"&ORANGE': 2,
        '"c:\\\\x" & c:\\x': 1,
    }
    assert answers(tallyset, data, *counts) == [(count, count) for count in counts.values()]
    assert "double quotes" in tallyset("query", data, "R&D (old)", status=2).err
    assert 'did you mean "whole milk"' in tallyset("query", data, "whole mlik", status=2).err
    assert "upper case" in tallyset("query", data, "whole milk and ORANGE", status=2).err


@pytest.mark.parametrize(
    ("formula", "message"),
    [
        (" ", "is empty"),
        ("a &", "expected an item at the end"),
        ("a && b", 'expected an item in the formula at "& b"'),
        ("(a | b", 'expected an operator or ")"'),
        ("a)", "expected an operator"),
        ("()", "expected an item"),
        ("a !b", "expected an operator"),
        ('"a" b', "expected an operator"),
        ('a & "b', "quote open"),
    ],
)
def test_bad_syntax_is_explained(tallyset, index, formula, message):
    run = tallyset("query", index, formula, status=2)
    assert message in run.err
    assert not run.out


def test_a_batch_keeps_its_order_on_any_number_of_threads(tallyset, index):
    batch = tallyset.write("batch.txt", "a & !d\nb\nb | c\n" * 7000)
    for threads in (1, 4):
        found = answers(tallyset, index, "c", "--file", batch, "-j", threads)
        assert found == [(2, 2), *[(3, 4), (3, 3), (4, 5)] * 7000]


def test_a_batch_is_read_as_people_save_it(tallyset, index):
    content = b"\xef\xbb\xbfa & b\r\n\r\n  c  "
    expected = [(3, 3), (2, 2)]
    assert answers(tallyset, index, "--file", tallyset.write("q.txt", content)) == expected
    assert (
        answers(tallyset, index, "--file", tallyset.write("q.gz", gzip.compress(content)))
        == expected
    )
    assert answers(tallyset, index, "--file", "-", stdin=content) == expected
    wide = tallyset.write("wide.txt", "a & b\nc\n".encode("utf-16"))
    assert answers(tallyset, index, "--file", wide, "--encoding", "utf-16") == expected
    assert answers(tallyset, index, "--file", tallyset.write("empty.txt", "")) == []


def test_the_first_bad_line_is_named(tallyset, index):
    tallyset.write("q.txt", "a\n\n" + "b\n" * 500 + "a &\n" + "zz\n" * 3000)
    run = tallyset("query", index, "--file", "q.txt", "-j", 4, status=2)
    assert "q.txt, line 503: expected an item" in run.err
    assert not run.out


def test_limits_are_refused_and_what_is_below_them_works(tallyset, index):
    def ask(formula, status):
        return tallyset("query", index, "--file", tallyset.write("q.txt", formula), status=status)

    assert ask("(" * 256 + "a" + ")" * 256, 0).rows[0]["lower"] == "4"
    assert "limit of 256" in ask("(" * 257 + "a" + ")" * 257, 3).err
    assert "limit of 256" in ask("(" * 1_000_000, 3).err
    assert ask("!" * 100_001 + "a", 0).lines[1].endswith(",1,1,1.0")
    assert ask("a|" * (2**19 - 1) + "b", 0).lines[1].endswith(",4,4,4.0")
    assert "limit is 1048576" in ask("a|" * 2**19 + "b", 3).err
