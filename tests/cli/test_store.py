"""The basket store: `index --kind baskets`, appending, and the other commands on it."""

import gzip
import itertools
import os
import random
import subprocess
import time
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
SHOP = ROOT / "examples/shop.csv"
LONG = ("--id", "order", "--item", "code")


def store(tallyset, *arguments, name="s.tally", **options):
    tallyset("index", *arguments, "--kind", "baskets", "-o", name, **options)
    return (tallyset.folder / name).read_bytes()


def test_a_released_store_gives_what_its_data_gives(tallyset):
    options = ("--kind", "frequent", "-c", 1, "--min-size", 0)
    stored = tallyset.sets(ROOT / "tests/indexes/v2/baskets.tally", *options)
    assert stored == tallyset.sets(ROOT / "tests/indexes/baskets.jsonl", *options)


def test_released_files_keep_their_names_tags_and_weights(tallyset):
    folder = ROOT / "tests/indexes"
    reading = (*LONG, "--name", "name", "--weight", "times", "--tag", "land")
    for name in ("named", "named-baskets"):
        for command in (["mine", "--sort"], ["dependence", "--correction", "none"]):
            stored = tallyset(*command, folder / f"v2/{name}.tally", "-c", 25)
            assert stored.out == tallyset(*command, folder / "named.csv", *reading, "-c", 25).out


@pytest.mark.parametrize(
    "command",
    [
        "mine",
        "mine -c 5 --kind closed --sort",
        "mine -c 20 --sort --max-basket 6",
        "rules",
        "rules -c 20 --negative --top 100",
        "dependence",
        "bundles",
        "sizes -c 30",
        "query gin|!pasta",
        "table gin pasta nappies",
        "explain gin pasta nappies",
        "recommend --baskets carts.jsonl",
        "index -c 10 -o -",
    ],
)
def test_every_command_treats_it_as_the_data(module_tallyset, command):
    store(module_tallyset, SHOP)
    module_tallyset.write("carts.jsonl", '["pasta"]\n["gin", "nappies"]\n')
    name, *options = command.split()
    expected = module_tallyset(name, SHOP, *options).raw
    assert expected.count(b"\n") > 1
    assert module_tallyset(name, "s.tally", *options).raw == expected


def test_it_serves_as_the_data_of_an_index_and_as_check_data(tallyset):
    store(tallyset, SHOP)
    tallyset("index", SHOP, "-c", 50, "-o", "i.tally")
    formula = "gin & !oat drink & !pasta"
    settled = tallyset("query", "i.tally", formula, "--data", "s.tally").out
    assert settled == tallyset("query", SHOP, formula).out
    checked = tallyset("rules", SHOP, "--check", SHOP).out
    assert tallyset("rules", SHOP, "--check", "s.tally").out == checked
    assert "600 baskets kept back" in tallyset("rules", "s.tally", "--check-share", "20%").err


def order_rows(chance, first, orders):
    """Rows of an order table, in which names vary and only the last orders have a code of text."""
    rows = []
    for order in range(first, first + orders):
        weight, land = chance.choice([1, 1, 2, 2**33]), chance.choice("NSE")
        codes = chance.sample(range(12), chance.randint(1, 4)) + ["gift"] * (order > 110)
        for code in codes:
            name = chance.choice([f"thing {code}", f"old {code}", "misc"])
            rows.append(f"{order},{code},{name},{weight},{land}\n")
    return rows


@pytest.mark.parametrize(
    "more", ["", "--name name", "--weight times", "--name name --weight times --tag land"]
)
def test_appending_in_any_order_gives_the_bytes_of_storing_at_once(tallyset, more):
    chance = random.Random(3)
    parts = [order_rows(chance, 40 * part, 40) for part in range(3)]
    for name, rows in (*enumerate(parts), ("all", itertools.chain(*parts))):
        tallyset.write(f"{name}.csv", "order,code,name,times,land\n" + "".join(rows))
    options = (*LONG, *more.split())
    whole = store(tallyset, "all.csv", *options)
    for part in range(3):
        store(tallyset, f"{part}.csv", *options, name=f"{part}.tally")
    for a, b, c in itertools.permutations(range(3)):
        store(tallyset, f"{a}.csv", *options)
        store(tallyset, "s.tally", f"{b}.csv")
        assert store(tallyset, f"{c}.csv", "s.tally") == whole
        assert store(tallyset, f"{a}.tally", f"{b}.tally", f"{c}.tally") == whole


def test_parts_may_be_spelled_differently(tallyset):
    whole = store(tallyset, tallyset.write("all.csv", "thé,pain,jam\nsel\nsel\n"))
    old = tallyset.write("old.csv", "thé;pain;jam\nsel\n".encode("cp1252"))
    packed = gzip.compress(store(tallyset, old, "--encoding", "cp1252", "--separator", ";"))
    assert store(tallyset, "-", tallyset.write("new.jsonl", '["sel"]'), stdin=packed) == whole


def test_a_store_leaves_an_item_out_of_later_parts_too(tallyset):
    whole = store(tallyset, SHOP, SHOP, "--without", "gin")
    for again in ([], ["--without", "gin"]):
        store(tallyset, SHOP, "--without", "gin")
        assert store(tallyset, "s.tally", SHOP, *again) == whole
    store(tallyset, SHOP, name="all.tally")
    assert "--without gin" in tallyset("info", "all.tally", "s.tally", status=2).err


def test_a_basket_never_spans_a_store_and_another_part(tallyset):
    store(tallyset, tallyset.write("a.csv", "order,code\n1,a\n1,b\n"), *LONG)
    more = tallyset.write("b.csv", "order,code\n1,c\n")
    assert tallyset.sets("s.tally", more, "--kind", "maximal", "-c", 1) == {
        frozenset("ab"): 1,
        frozenset("c"): 1,
    }


def test_labels_of_any_case_join_if_the_store_ignores_case(tallyset):
    store(
        tallyset,
        tallyset.write("a.csv", "Tea,jam\nTea,rye\n"),
        "--ignore-case",
        "--layout",
        "baskets",
    )
    more = tallyset.write("b.csv", "tea,JAM\n")
    assert tallyset.sets("s.tally", more, "-c", 3) == {frozenset(["Tea"]): 3}


def test_the_first_store_fixes_the_bins_of_a_table(tallyset):
    for name, ages in (("young", range(100)), ("old", range(200, 260))):
        tallyset.write(f"{name}.csv", "age,odd\n" + "".join(f"{a},{a % 2}\n" for a in ages))
        store(tallyset, f"{name}.csv", "--layout", "table", name=f"{name}.tally")
    singles = ("-c", 1, "--max-size", 1, "--kind", "frequent")
    store(tallyset, "young.tally", "old.csv")
    joined = tallyset.sets("s.tally", *singles)
    assert joined.keys() == tallyset.sets("young.tally", *singles).keys()
    assert sorted(joined.values()) == [25, 25, 25, 80, 80, 85]
    assert "bins of age" in tallyset("info", "young.tally", "old.tally", status=2).err
    tallyset("index", "s.tally", "-c", 100, "-o", "i.tally")
    ages = [f'"{label}"' for [label] in joined if label.startswith("age")]
    assert tallyset.records("query", "i.tally", " & ".join(ages[:2]))[0]["upper"] == 0


def test_parts_that_were_read_otherwise_are_refused_with_the_difference(tallyset):
    data = tallyset.write("o.csv", "order,code,n\n1,a,1\n1,b,2\n2,a,3\n")
    store(tallyset, data, *LONG, name="plain.tally")
    store(tallyset, data, *LONG, "--where", "n>2", name="two.tally")
    before = store(tallyset, data, *LONG, "--where", "n>1")
    for arguments, words in [
        (["plain.tally"], ["s.tally was read with --where 'n>1'", "plain.tally was not"]),
        (["two.tally"], ["--where 'n>1'", "two.tally with --where 'n>2'"]),
        ([data, "--ignore-case"], ["--ignore-case", "s.tally was not"]),
        (["--where", "n>0"], ["--where 'n>0'"]),
    ]:
        run = tallyset(
            "index", "s.tally", *arguments, "--kind", "baskets", "-o", "s.tally", status=2
        )
        assert all(word in run.err for word in words), run.err
    assert (tallyset.folder / "s.tally").read_bytes() == before


def test_what_a_store_cannot_do_is_refused(tallyset):
    data = tallyset.baskets("ab ab c")
    store(tallyset, data)
    tallyset("index", data, "-c", 2, "-o", "i.tally")
    for arguments, reason in [
        ("mine s.tally --value price", "--value needs a column"),
        ("rules s.tally --check-where day>3", "--check-where needs a column"),
        ("index s.tally --kind baskets -c 2 -o x.tally", "takes no -c"),
        ("index i.tally --kind baskets -o x.tally", "no baskets to store"),
        ("index i.tally s.tally -c 2 -o x.tally", "store each part with --kind baskets"),
        ("index s.tally i.tally -c 2 -o x.tally", "cannot be merged"),
        ("index s.tally -c 2 -o s.tally", "also an input"),
        (f"index s.tally {data.name} --kind baskets -o {data.name}", "also an input"),
    ]:
        assert reason in tallyset(*arguments.split(), status=2).err


def test_an_interrupted_append_leaves_a_whole_store(tallyset):
    chance = random.Random(1)
    rows = (" ".join(map(str, chance.sample(range(500), 9))) + "\n" for _ in range(20_000))
    data = tallyset.write("more.dat", "".join(rows))
    old = store(tallyset, data)
    start = time.monotonic()
    new = store(tallyset, "s.tally", data)
    seconds = time.monotonic() - start
    arguments = [
        tallyset.path,
        "index",
        "s.tally",
        data,
        "--kind",
        "baskets",
        "-o",
        "s.tally",
        "-q",
    ]
    for step in range(12):
        path = tallyset.write("s.tally", old)
        with subprocess.Popen(arguments, cwd=tallyset.folder) as process:
            time.sleep(seconds * step / 10)
            process.kill()
        assert path.read_bytes() in (old, new)


def test_of_appends_at_once_each_either_counts_or_fails(tallyset):
    old = store(tallyset, SHOP)
    arguments = [
        tallyset.path,
        "index",
        "s.tally",
        SHOP,
        "--kind",
        "baskets",
        "-o",
        "s.tally",
        "-q",
    ]
    for _ in range(5):
        tallyset.write("s.tally", old)
        processes = [
            subprocess.Popen(arguments, cwd=tallyset.folder, stderr=subprocess.PIPE)
            for _ in range(6)
        ]
        errors = [process.communicate()[1] for process in processes]
        assert [process.returncode for process in processes] == [
            int(b"run this again" in e) for e in errors
        ]
        assert tallyset.records("info", "s.tally")[0]["baskets"] == 3000 * (1 + errors.count(b""))


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="it needs a named pipe")
def test_an_append_fails_if_another_finished_first(tallyset):
    store(tallyset, SHOP)
    os.mkfifo(tallyset.folder / "slow.jsonl")
    arguments = [
        tallyset.path,
        "index",
        "s.tally",
        "slow.jsonl",
        "--kind",
        "baskets",
        "-o",
        "s.tally",
    ]
    with subprocess.Popen(arguments, cwd=tallyset.folder, stderr=subprocess.PIPE) as slow:
        # The pipe opens once the store has been read.
        with (tallyset.folder / "slow.jsonl").open("w", encoding="utf-8") as pipe:
            first = store(tallyset, "s.tally", SHOP)
            pipe.write('["gin"]\n')
        assert b"s.tally was changed" in slow.communicate()[1]
    assert slow.returncode == 1
    assert (tallyset.folder / "s.tally").read_bytes() == first


def test_the_summary_says_when_the_baskets_would_be_smaller(tallyset):
    size = len(store(tallyset, SHOP))
    for count, larger in ((2, True), (100, False)):
        run = tallyset("index", SHOP, "-c", count, "-o", "-")
        assert (len(run.raw) > size, "--kind baskets" in run.err) == (larger, larger)


def test_info_describes_it(tallyset):
    size = len(store(tallyset, tallyset.baskets("ab ba c -")))
    [facts] = tallyset.records("info", "s.tally")
    expected = {"kind": "baskets", "baskets": 4, "distinct_baskets": 3, "file_size": size}
    assert {name: facts[name] for name in expected} == expected
