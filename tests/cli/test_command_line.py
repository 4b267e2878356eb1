"""How words become options, and how options come back in messages."""

import csv
import io
import shlex

import pytest

ORDERS = "order,product\n1,tea\n1,jam\n2,tea\n"


@pytest.mark.parametrize(
    "words", ["-c 2 -q", "-c2 -q", "-qc2", "-qc 2", "--min-count=2 --quiet", "-q --min-count 2 -q"]
)
def test_the_ways_to_write_an_option(tallyset, words):
    run = tallyset("mine", tallyset.baskets("ab ab c"), "--count", *words.split())
    assert (run.out, run.err) == ("3\n", "")


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("--top", "--top needs a value"),
        ("--sort=yes", "--sort takes no value"),
        ("-x", "unknown option -x"),
        ("--source a", "unknown option --source"),
        ("--top 1 --top 2", "--top is given more than once"),
        ("--top many", '--top: expected a whole number, not "many"'),
    ],
)
def test_a_bad_option_is_named(tallyset, words, message):
    assert message in tallyset("mine", tallyset.baskets("ab"), *words.split(), status=2).err


@pytest.mark.parametrize("name", ["orders.csv", "-orders.csv", "my orders.csv"])
def test_a_suggested_command_runs_after_two_dashes(tallyset, name):
    tallyset.write(name, ORDERS)
    advice = tallyset("mine", "-c", 2, "--", name, status=2).err
    command = next(line for line in advice.splitlines() if "--id" in line)
    assert tallyset(*shlex.split(command)[1:]).rows == [
        {"items": '["tea"]', "count": "2", "support": "1.0"}
    ]


@pytest.mark.parametrize("name", ["x.sqlite", "x.duckdb", "x.DB", "x.parquet", "x.pdf", "x.rds"])
def test_a_name_that_promises_another_format_is_refused(tallyset, name):
    run = tallyset("mine", tallyset.baskets("ab ab"), "-o", name, status=2)
    assert "cannot write a ." in run.err
    assert not (tallyset.folder / name).exists()


@pytest.mark.parametrize("command", ["index", "report"])
def test_a_file_of_its_own_kind_takes_no_foreign_name(tallyset, command):
    run = tallyset(command, tallyset.baskets("ab ab"), "-c", 1, "-o", "x.sqlite", status=2)
    assert "cannot write a .sqlite file" in run.err


def test_quiet_keeps_a_warning_about_the_data(tallyset):
    data = tallyset.write("tea.csv", "Tea,jam\ntea,jam,scone\ntea\n")
    (line,) = tallyset("mine", data, "-q").err.splitlines()
    assert line.startswith("tallyset: warning: ")


def test_joined_items_are_plain_text_and_never_a_formula(tallyset):
    data = tallyset.write("odd.jsonl", '["=1+1", "tea, \\"green\\""]\n["@x"]\n["-5", "a\\tb"]\n')
    run = tallyset("mine", data, "-c", 1, "--kind", "maximal", "--sort", "--join", " + ")
    assert list(csv.reader(io.StringIO(run.out))) == [
        ["items", "count", "support"],
        ["'@x", "1", "0.3333333333333333"],
        ["'-5 + a\\tb", "1", "0.3333333333333333"],
        ['\'=1+1 + tea, "green"', "1", "0.3333333333333333"],
    ]
    assert "CSV only" in tallyset("mine", data, "--join", "+", "--format", "jsonl", status=2).err
