"""An index answers from the bytes that passed its checksum, whatever then happens to its file."""

import random
import subprocess
import sys
import time

import pytest

TRIES = 200
# Each change comes within this many seconds of the start, which covers opening and answering.
LATEST_CHANGE = 0.012
FORMULAS = [f"{a} & {b} & !{c}" for a in range(6) for b in range(6, 12) for c in range(12, 18)]
CAUSES = ("damaged index", "is empty", "not a tallyset index", "cannot read", "got shorter")


@pytest.fixture(scope="module")
def indexes(module_tallyset):
    """The bytes of a large index and of a small one, each with its answers to FORMULAS."""
    found = {}
    module_tallyset.write("formulas.txt", "\n".join(FORMULAS * 20))
    for name, rows, most in (("large", 900, 5), ("small", 200, 3)):
        chance = random.Random(rows)
        baskets = [{i for i in range(24) if chance.random() < 0.5} for _ in range(rows)]
        text = "".join(" ".join(map(str, basket)) + "\n" for basket in baskets)
        data = module_tallyset.write(f"{name}.dat", text)
        content = module_tallyset("index", data, "-c", 1, "--max-size", most, "-o", "-").raw
        triples = [[int(word.strip("!")) for word in text.split(" & ")] for text in FORMULAS]
        counts = [sum(a in x and b in x and c not in x for x in baskets) for a, b, c in triples]
        found[name] = content, counts
    return found


def spoil(path, other, way):
    """Changes the file in place, as `cp`, `truncate` and `rm` do."""
    if way == "overwrite":
        path.write_bytes(other)
    elif way == "scribble":
        with path.open("r+b") as file:
            file.seek(path.stat().st_size // 8)
            file.write(other * 8)
    elif way == "truncate":
        with path.open("r+b") as file:
            file.truncate(len(other) // 2)
    else:
        path.unlink()


WAYS = ("overwrite", "scribble", "truncate", "delete")


def test_the_command_gives_right_answers_or_a_clear_error(module_tallyset, indexes):
    (large, large_counts), (small, small_counts) = indexes["large"], indexes["small"]
    chance = random.Random(1)
    arguments = ["query", "x.tally", "--file", "formulas.txt", "--format", "csv", "-q", "-j", "2"]
    for attempt in range(TRIES):
        path = module_tallyset.write("x.tally", large)
        with subprocess.Popen(
            [module_tallyset.path, *arguments],
            cwd=module_tallyset.folder,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            encoding="utf-8",
        ) as process:
            time.sleep(chance.uniform(0, LATEST_CHANGE))
            spoil(path, small, WAYS[attempt % len(WAYS)])
            out, err = process.communicate(timeout=120)
        if process.returncode == 0:
            bounds = [tuple(map(int, line.split(",")[1:3])) for line in out.splitlines()[1:]]
            assert bounds in [[(n, n) for n in of] * 20 for of in (large_counts, small_counts)]
        else:
            assert process.returncode == 1, err
            assert "x.tally" in err
            assert any(cause in err for cause in CAUSES), err
            assert out == ""


@pytest.mark.skipif(sys.platform == "win32", reason="it needs /dev/stdin")
def test_an_index_is_read_from_a_pipe(module_tallyset, indexes):
    content, counts = indexes["large"]
    [answer] = module_tallyset.records("query", "/dev/stdin", FORMULAS[0], stdin=content)
    assert (answer["lower"], answer["upper"]) == (counts[0], counts[0])
