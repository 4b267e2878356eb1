"""What `mine` lists, and what it says about it."""

import itertools
import json
import random

import pytest

T = "abc ab ab ac d"
EXAMPLE = "abcd abc abde ce bde abe ace ade bce bde"


def words(sets):
    return {"".join(sorted(items)): count for items, count in sets.items()}


def equal_baskets(tallyset, items, copies=2):
    return tallyset.write("equal.dat", (" ".join(map(str, range(items))) + "\n") * copies)


def count(tallyset, *arguments):
    return int(tallyset("mine", *arguments, "--count").out)


@pytest.mark.parametrize(
    ("kind", "sets"),
    [("frequent", 2**40 - 1), ("closed", 1), ("maximal", 1), ("ndi", 40), ("free", 0)],
)
def test_counts_two_equal_baskets_without_listing(tallyset, kind, sets):
    assert count(tallyset, equal_baskets(tallyset, 40), "-c", 1, "--kind", kind) == sets


def test_top_of_two_equal_baskets_takes_the_first_pairs(tallyset):
    records = tallyset.records("mine", equal_baskets(tallyset, 40), "--kind", "frequent")
    pairs = itertools.islice(itertools.combinations(map(str, range(40)), 2), 50)
    assert [tuple(record["items"]) for record in records] == list(pairs)


def test_one_wide_basket_among_pairs(tallyset):
    data = tallyset.write(
        "wide.dat", "100 101\n" * 1000 + (" ".join(map(str, range(30))) + "\n") * 3
    )
    assert count(tallyset, data, "-c", 3, "--kind", "frequent") == 1073741826
    assert count(tallyset, data, "-c", 3, "--kind", "closed") == 2
    error = tallyset(
        "mine", data, "-c", 3, "--kind", "frequent", "--sort", "--memory-limit", "200M", status=3
    )
    assert "1073741826 sets" in error.err


def test_sparse_data_fits_in_little_memory(tallyset):
    text = "".join(f"{i % 2000} {2000 + i % 2000}\n" for i in range(200_000))
    data = tallyset.write("sparse.dat", text)
    sets = tallyset.sets(data, "-c", 100, "--kind", "frequent", "--memory-limit", "48M", "-j", 2)
    assert len(sets) == 6000


def test_no_hidden_cap_on_length(tallyset):
    sets = tallyset.sets(equal_baskets(tallyset, 12), "-c", 1, "--kind", "frequent")
    assert len(sets) == 4095
    assert set(sets.values()) == {2}


def test_a_share_is_not_rounded_up_past_its_count(tallyset):
    data = tallyset.baskets("xy " * 7 + "x " * 5 + "y " * 3 + "z " * 85)
    assert words(tallyset.sets(data, "-s", "0.07"))["xy"] == 7
    data = tallyset.baskets("xy " * 9 + "z " * 991)
    assert "min count 9 " in tallyset("mine", data, "-s", "0.9%").err


def test_maximal_sets(tallyset):
    data = tallyset.baskets(T)
    assert words(tallyset.sets(data, "-c", 1, "--kind", "maximal")) == {"abc": 1, "d": 1}
    assert words(tallyset.sets(data, "-c", 2, "--kind", "maximal")) == {"ab": 3, "ac": 2}
    assert words(tallyset.sets(data, "-c", 1, "--kind", "maximal", "--top", 1)) == {"d": 1}


def test_an_empty_result_has_its_heading_and_a_hint(tallyset):
    run = tallyset("mine", tallyset.baskets(T), "-s", 0.99)
    assert run.out == "items,count,support\n"
    assert '"a" is in 4 of 5 baskets' in run.err


def test_without_a_threshold_it_lists_the_top_combinations(tallyset):
    data = tallyset.baskets(T)
    run = tallyset("mine", data, "--kind", "frequent", "--format", "fimi")
    assert run.lines == ["a b (3)", "a c (2)", "b c (1)", "a b c (1)"]
    assert run.err.count("\n") == 1
    assert "5 baskets, 4 items" in run.err
    assert "min count 1; 4 frequent sets of 2 or more items" in run.err
    assert words(tallyset.sets(data, "--top", 2, "--min-size", 1)) == {"a": 4, "b": 3}
    assert words(tallyset.sets(data, "--top", 1, "--max-size", 1)) == {"a": 4}


def test_ties_go_to_integers_by_value_and_then_to_bytes(tallyset):
    data = tallyset.write("ties.jsonl", json.dumps(["b", "10", "B", "9", "-2", "é"]) + "\n")
    records = tallyset.records("mine", data, "-c", 1, "--kind", "frequent", "--top", 7)
    assert [record["items"] for record in records] == [
        ["-2"],
        ["9"],
        ["10"],
        ["B"],
        ["b"],
        ["é"],
        ["-2", "9"],
    ]


@pytest.mark.parametrize("kind", ["ndi", "closed", "frequent"])
def test_bounds_of_the_worked_example(tallyset, kind):
    data = tallyset.baskets(EXAMPLE)
    for depth, bounds in [(1, "[0,3]"), (2, "[1,3]"), (3, "[1,2]")]:
        run = tallyset(
            "mine",
            data,
            "-c",
            1,
            "--kind",
            kind,
            "--bounds",
            "--depth",
            depth,
            "--sort",
            "--format",
            "fimi",
        )
        assert f"a b c (2) {bounds}" in run.lines


def test_cells_are_those_of_the_rows(tallyset):
    data = tallyset.baskets(EXAMPLE)
    rows = [set(word) for word in EXAMPLE.split()]
    options = ["-c", 1, "--kind", "frequent", "--min-size", 0, "--cells"]
    records = tallyset.records("mine", data, *options)
    assert len(records) == 27
    for record in records:
        items = set(record["items"])
        assert len({tuple(cell["present"]) for cell in record["cells"]}) == 2 ** len(items)
        for cell in record["cells"]:
            assert cell["absent"] == sorted(items - set(cell["present"]))
            assert cell["count"] == sum(row & items == set(cell["present"]) for row in rows)
    csv_rows = tallyset("mine", data, *options).rows
    assert [json.loads(row["cells"]) for row in csv_rows] == [r["cells"] for r in records]


def test_a_table_of_many_megabytes_is_written_whole(tallyset):
    [record] = tallyset.records(
        "mine", equal_baskets(tallyset, 15), "-c", 1, "--kind", "closed", "--cells"
    )
    assert [cell["count"] for cell in record["cells"]] == [2] + [0] * (2**15 - 1)


@pytest.mark.parametrize(
    "options",
    [
        ["--kind", "frequent", "-c", 12, "--format", "fimi"],
        ["--kind", "frequent", "-c", 12, "--format", "csv"],
        ["--kind", "closed", "-c", 12, "--sort", "--format", "jsonl"],
        ["--kind", "closed", "-c", 30, "--bounds", "--format", "table"],
        ["--top", 3000, "--cells", "--max-size", 4],
    ],
)
def test_output_is_the_same_for_every_thread_count_and_instruction_set(tallyset, options):
    chance = random.Random(1)
    rows = [[item for item in range(22) if chance.random() < 0.35 + item / 40] for _ in range(150)]
    data = tallyset.write("dense.dat", "".join(" ".join(map(str, row)) + "\n" for row in rows))
    expected = tallyset("mine", data, *options, "-j", 1, env={"TALLYSET_ISA": "portable"}).raw
    assert expected.count(b"\n") > 3000
    for threads in (2, 7):
        same = tallyset("mine", data, *options, "-j", threads).raw == expected
        assert same


@pytest.mark.parametrize("top", [2**64 // 5 * 4 + 1, 2**64 - 2])
def test_a_vast_top_lists_every_set(tallyset, top):
    data = tallyset.baskets(EXAMPLE)
    everything = tallyset("mine", data, "-c", 1, "--sort").raw
    assert tallyset("mine", data, "-c", 1, "--top", top).raw == everything


def test_stats_show_each_level_with_its_bound(tallyset):
    run = tallyset("mine", tallyset.baskets(EXAMPLE), "-c", 1, "--stats", "-q")
    heading, first, *_ = run.err.splitlines()
    assert "Kruskal-Katona" in heading
    level, _, _, free, _, next_level, all_levels = first.split()
    assert (level, free, next_level, all_levels) == ("1", "5", "10", "26")


def test_stats_give_a_single_thread_all_of_the_time(tallyset):
    run = tallyset("mine", tallyset.baskets(EXAMPLE), "-c", 1, "--stats", "-q", "-j", 1)
    assert run.err.splitlines()[-1] == "one thread at work for 100.0% of the time"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["-s", 0], "with -c"),
        (["-s", 1], "such as 1%"),
        (["-s", 2], "with -c"),
        (["-s", "nan"], "expected a share"),
        (["-c", 0], "at least 1"),
        (["-c", "0.5"], "whole number"),
        (["-c", "-3"], "whole number"),
        (["-c", 10**30], "too large"),
        (["-c", 1, "-s", 0.5], "not both"),
        (["-c", 1, "-c", 2], "more than once"),
        (["-c"], "--min-count"),
        (["--kind", "maximal"], "try -c 1"),
        (["--count"], "try -c 1"),
        (["--kind", "free", "--border", "all"], "try -c 1"),
        (["--kind", "closd"], "closed, maximal"),
        (["-c", 1, "--border", "all"], "--kind free"),
        (["--kind", "closed", "--depth", 2], "--depth goes with"),
        (["--depth", 0], "'all'"),
        (["--top", 0], "at least 1"),
        (["--min-size", 3, "--max-size", 2], "above --max-size"),
        (["--with", "a", "--without", "a"], "both"),
        (["--with", "q"], '"q"'),
        (["--min-suport", 0.1], "did you mean --min-support?"),
        (["--format", "xml"], "csv, jsonl"),
        (["--cells", "--format", "fimi"], "no --cells"),
        (["-c", 1, "--count", "--bounds"], "--count lists no sets"),
        (["-j", 0], "threads"),
        (["--memory-limit", "lots"], "512M"),
        (["-o", "sets.csv.gz"], "compressor"),
    ],
)
def test_bad_usage_is_one_line(tallyset, options, message):
    run = tallyset("mine", tallyset.baskets(T), *options, status=2)
    assert run.out == ""
    assert run.err.count("\n") == 1
    assert message in run.err


def test_help_version_and_unknown_commands(tallyset):
    assert tallyset("--version").out.startswith("tallyset 0.")
    assert "  mine " in tallyset("--help").out
    assert "Examples:" in tallyset("mine", "--help").out
    assert tallyset("help", "mine").out == tallyset("mine", "-h").out
    assert "did you mean mine?" in tallyset("mien", status=2).err
    assert "SOURCE is missing" in tallyset("mine", status=2).err
    assert "--help" in tallyset(status=2).err
