"""The `index` command, the file it writes, and the other commands on that file."""

import gzip
import random
import struct
from pathlib import Path

import pytest

STORED = Path(__file__).parents[1] / "indexes"
BASKETS = STORED / "baskets.jsonl"
T = "abc ab ab ac d"

# The files of each released format version were written by that release, and never change.
REPRESENTATIONS = {
    "ndi": "--kind ndi",
    "ndi-depth-2": "--kind ndi --depth 2",
    "closed": "--kind closed",
    "frequent": "--kind frequent",
    "free": "--kind free",
    "free-infrequent": "--kind free --border infrequent",
    "disjunction-free": "--kind free --depth 2 --border all",
    "disjunction-free-generators": "--kind free --depth 2 --border generators",
    "generalized-free": "--kind free --depth all",
}
ORDERS = "--id order --item item --where quantity>0 --without 9 --max-size 2 -c 1"


def build(tallyset, data, options, name="x.tally"):
    tallyset("index", data, *options.split(), "-o", name)
    return tallyset.folder / name


VERSIONS = pytest.mark.parametrize("version", ["v1", "v2"])


@VERSIONS
@pytest.mark.parametrize("name", REPRESENTATIONS)
def test_a_released_file_gives_what_its_data_gives(tallyset, version, name):
    path = STORED / version / f"{name}.tally"
    for kind in ("frequent", "ndi", "free", "closed", "maximal"):
        for count in (2, 3):
            options = ("--kind", kind, "-c", count)
            assert tallyset.sets(path, *options) == tallyset.sets(BASKETS, *options)
    [answer] = tallyset.records("query", path, "rare & b & !a", "--data", BASKETS)
    assert (answer["lower"], answer["upper"]) == (1, 1)


@VERSIONS
def test_a_released_file_keeps_its_reading_options_and_limits(tallyset, version):
    path = STORED / version / "orders.tally"
    assert tallyset.sets(path, "--kind", "frequent", "--min-size", 2, "--max-size", 2) == {
        frozenset(["7", "8"]): 2,
        frozenset(["7", "10"]): 1,
        frozenset(["8", "10"]): 1,
    }
    [answer] = tallyset.records("query", path, "7 & !8", "--data", STORED / "orders.csv")
    assert (answer["lower"], answer["upper"]) == (1, 1)
    assert "unknown item" in tallyset("query", path, "9", status=2).err


def test_this_release_writes_version_2(tallyset):
    for name, options in REPRESENTATIONS.items():
        written = build(tallyset, BASKETS, f"-c 2 {options}").read_bytes()
        assert written == (STORED / "v2" / f"{name}.tally").read_bytes(), name
    written = build(tallyset, STORED / "orders.csv", ORDERS).read_bytes()
    assert written == (STORED / "v2/orders.tally").read_bytes()


def test_a_version_1_file_estimates_and_converts(tallyset):
    converted = build(tallyset, STORED / "v1/ndi.tally", "--kind closed")
    assert tallyset.sets(converted) == tallyset.sets(BASKETS, "-c", 2)
    for path in (STORED / "v1/ndi.tally", converted):
        [answer] = tallyset.records("query", path, "rare & b")
        assert answer["lower"] < answer["estimate"] < answer["upper"]


def decode(content):
    """The count and hint of each node, read as docs/file-format.md describes."""
    assert content[:12] == b"\x89TALLY\r\n\x02\0\0\0"
    width, size, *_, level_count = struct.unpack_from("<H7Q", content, 14)
    assert size == len(content)
    levels = list(struct.iter_unpack("<2Q3B", content[72 : 72 + 19 * level_count]))
    at = 72 + 19 * level_count

    def take(length):
        nonlocal at
        at += length
        return content[at - length : at]

    def number(length):
        return int.from_bytes(take(length), "little")

    def varint():
        byte = number(1)
        return byte if byte < 128 else byte - 128 + (varint() << 7)

    labels = [take(varint() // 2).decode() for _ in range(levels[1][0])]
    for texts_each in (2, 1):
        for _ in range(texts_each * varint()):
            take(varint())
    assert (varint(), number(1)) == (0, 1), "no facts, and then the basket sizes"
    steps = [(varint(), varint(), varint()) for _ in range(varint())]
    assert sum(baskets for baskets, _, _ in steps) == struct.unpack_from("<Q", content, 24)[0]
    holders = [sum(varint() // 2 for _ in range(varint())) for _ in range(varint())]
    nodes = {}
    prefixes = [()]
    for depth, (count, _, *widths) in enumerate(levels):
        items = [number(width) for _ in range(count)] if depth >= 2 else range(count)
        paths = [(*p, labels[i]) if depth else () for p, i in zip(prefixes, items, strict=True)]
        bits = number(((count + 1) * sum(widths) + 7) // 8)
        fields = []
        for field_width in widths * (count + 1):
            bits, field = divmod(bits, 1 << field_width)
            fields.append(field)
        nodes |= {path: tuple(fields[3 * i + 1 : 3 * i + 3]) for i, path in enumerate(paths)}
        prefixes = [p for i, p in enumerate(paths) for _ in range(fields[3 * i], fields[3 * i + 3])]
    assert at == len(content) - 8
    assert holders == [nodes[(label,)][0] for label in labels[: len(holders)]]
    return nodes


def test_the_documented_layout_is_the_real_one(tallyset):
    content = build(tallyset, tallyset.baskets(T), "-c 2").read_bytes()
    assert decode(content) == {
        (): (5, 0),
        ("a",): (4, 0),
        ("b",): (3, 0),
        ("c",): (2, 0),
        ("d",): (1, 0),
        ("b", "a"): (3, 0b100),
        ("c", "a"): (2, 0b100),
    }
    nodes = decode((STORED / "v2/closed.tally").read_bytes())
    closed = {frozenset(path): count for path, (count, hint) in nodes.items() if hint}
    assert closed == tallyset.sets(BASKETS, "--kind", "closed", "-c", 2)


def test_the_file_ignores_row_order_layout_and_threads(tallyset):
    first = build(tallyset, tallyset.baskets(T), "-c 2 -j 1", "first.tally")
    ragged = tallyset.write("ragged.csv", "d\nc,a\nb,a\nc,b,a\na,b\n")
    assert build(tallyset, ragged, "-c 2 -j 3").read_bytes() == first.read_bytes()


@pytest.mark.parametrize(
    "options",
    [
        "--kind maximal",
        "--top 3",
        "--with a",
        "--min-size 2",
        "--kind free --depth 2 --border infrequent",
    ],
)
def test_lossy_requests_are_refused(tallyset, options):
    run = tallyset(
        "index", tallyset.baskets(T), "-c", 1, *options.split(), "-o", "x.tally", status=2
    )
    assert "lossy" in run.err
    assert not (tallyset.folder / "x.tally").exists()


def test_a_missing_threshold_gets_a_suggestion(tallyset):
    assert "-c 1" in tallyset("index", tallyset.baskets(T), "-o", "x.tally", status=2).err


def test_what_an_index_does_not_hold_is_refused_until_the_data_is_given(tallyset):
    data = tallyset.baskets(T)
    path = build(tallyset, data, "-c 2 --max-size 2")
    for options, reason in [
        ("-c 1 --max-size 2", "from a count of 2"),
        ("-c 2", "--max-size 2"),
        ("-c 2 --kind closed --max-size 2", "--max-size 1"),
        ("-c 2 --kind free --border all --max-size 2", "--data"),
    ]:
        assert reason in tallyset("mine", path, *options.split(), status=2).err
        given = tallyset.sets(path, *options.split(), "--data", data)
        assert given == tallyset.sets(data, *options.split())


def test_closed_sets_stay_lossless_under_a_size_limit(tallyset):
    path = build(tallyset, tallyset.baskets("abc abc d"), "-c 2 --kind closed --max-size 1")
    singles = tallyset.sets(path, "--kind", "frequent", "--max-size", 1)
    assert singles == {frozenset(item): 2 for item in "abc"}


@pytest.mark.parametrize("words", ["", "- -", T])
def test_an_index_without_sets_is_valid(tallyset, words):
    path = build(tallyset, tallyset.baskets(words), "-c 9")
    for kind in ("ndi", "frequent", "closed"):
        assert tallyset.sets(path, "--kind", kind, "--min-size", 0) == {}


@pytest.mark.parametrize("kind", ["ndi", "free", "closed"])
def test_long_baskets_are_not_expanded(tallyset, kind):
    labels = [str(item) for item in range(2000)]
    data = tallyset.write("long.dat", 2 * (" ".join(labels) + "\n"))
    path = build(tallyset, data, f"-c 1 --kind {kind}")
    assert tallyset("mine", path, "--kind", "frequent", "--count").out == f"{2**2000 - 1}\n"
    assert tallyset.sets(path, "--kind", "maximal") == {frozenset(labels): 2}
    answers = tallyset.records("query", path, "&".join(labels), "^".join(labels[1:]))
    assert [(answer["lower"], answer["upper"]) for answer in answers] == [(2, 2), (2, 2)]


def test_listing_is_the_same_on_any_number_of_threads(tallyset):
    chance = random.Random(1)
    rows = [" ".join(str(i) for i in range(18) if chance.random() < 0.75) for _ in range(150)]
    data = tallyset.write("dense.dat", "\n".join(rows) + "\n")
    path = build(tallyset, data, "-c 30")
    for kind in ("frequent", "closed", "maximal"):
        arguments = ("--kind", kind, "-c", 30)
        listing = tallyset("mine", path, *arguments, "-j", 1).lines
        assert len(listing) > 1000
        assert tallyset("mine", path, *arguments, "-j", 4).lines == listing
        assert sorted(listing) == sorted(tallyset("mine", data, *arguments).lines)


def test_an_index_is_known_by_its_content(tallyset):
    content = build(tallyset, tallyset.baskets(T), "-c 2").read_bytes()
    expected = tallyset.sets("x.tally")
    assert tallyset.sets(tallyset.write("renamed.dat", content)) == expected
    assert tallyset.sets(tallyset.write("x.tally.gz", gzip.compress(content))) == expected
    assert tallyset.sets("-", stdin=content) == expected
    run = tallyset("mine", tallyset.write("data.tally", "1 2\n"), status=1)
    assert "not a tallyset index" in run.err


def test_damage_is_refused_under_any_name(tallyset):
    content = build(tallyset, tallyset.baskets(T), "-c 2").read_bytes()
    for at in [*range(1, 26), len(content) // 2, len(content) - 1]:
        changed = content[:at] + bytes([content[at] ^ 0x20]) + content[at + 1 :]
        assert "damaged" in tallyset("info", tallyset.write("x.bin", changed), status=1).err
        assert "cut short" in tallyset("info", tallyset.write("x.bin", content[:at]), status=1).err
    newer = tallyset.write("newer.tally", content[:8] + b"\x03" + content[9:])
    assert "format version 3, which is newer" in tallyset("info", newer, status=1).err


def test_an_index_refuses_reading_options_that_it_cannot_apply(tallyset):
    data = tallyset.write("orders.csv", "id,item,shop\n1,a,N\n1,b,N\n2,a,S\n3,c,N\n")
    long = ("--id", "id", "--item", "item", "--where", "shop=N")
    tallyset("index", data, *long, "-c", 1, "-o", "north.tally")
    assert tallyset.sets("north.tally", *long) == tallyset.sets(data, *long, "-c", 1)
    for option in (
        ["--where", "shop=S"],
        ["--item", "shop"],
        ["--ignore", "id"],
        ["--ignore-case"],
    ):
        assert option[0] in tallyset("mine", "north.tally", *option, status=2).err
    south = tallyset.records("recommend", "north.tally", "--baskets", data, "--where", "shop=S")
    assert [(record["id"], record["item"]) for record in south] == [("2", "b")]


def test_the_advice_of_a_refusal_can_be_followed(tallyset):
    data = tallyset.baskets(T)
    tallyset("index", data, "-c", 2, "--max-size", 1, "-o", "items.tally")
    assert "--max-size" not in tallyset("mine", "items.tally", "--kind", "closed", status=2).err
    tallyset("index", data, "-c", 2, "-o", "t.tally")
    border = ("--kind", "free", "--border", "all", "-o", "-")
    assert "--data" in tallyset("index", "t.tally", *border, status=2).err
    direct = tallyset("index", data, "-c", 2, *border)
    assert tallyset("index", "t.tally", *border, "--data", data).raw == direct.raw
