"""Formats, labels that stay text, and what a terminal shows."""

import contextlib
import json
import os
import pty
import re
import subprocess
import termios
import unicodedata

import pytest

AWKWARD = [
    "=1+1", "+1", "-x", "@SUM(A1)", 'say "hi"', "a,b", "back\\slash", "two\nlines", "tab\there",
    "\x1b[2Jwipe", "bell\x07", "del\x7f", "csi\x9b2J", "flip\u202ex", "line\u2028break",
    "café", "寿司", "[1,2]",
]  # fmt: skip


def awkward_data(tallyset):
    lines = [json.dumps([label, "plain"]) for label in AWKWARD] + ['["other"]']
    return tallyset.write("awkward.jsonl", "\n".join(lines * 2) + "\n")


def on_terminal(tallyset, *arguments):
    """The lines that the command puts on a terminal, from both of its streams."""
    ours, theirs = pty.openpty()
    termios.tcsetwinsize(theirs, (24, 120))  # Wine breaks the lines that do not fit.
    command = [tallyset.path, *map(str, arguments)]
    with subprocess.Popen(command, stdout=theirs, stderr=theirs, cwd=tallyset.folder) as process:
        os.close(theirs)
        shown = b""
        with contextlib.suppress(OSError):  # Linux ends a terminal's text with an error.
            while piece := os.read(ours, 1 << 16):
                shown += piece
    os.close(ours)
    assert process.returncode == 0
    text = re.sub(r"\x1b\[\?25[hl]", "", shown.decode())  # Wine hides the cursor while it writes.
    # A slow machine draws and erases a progress bar first.
    return [line.split("\x1b[K")[-1] for line in re.split(r"\r+\n", text)[:-1]]


def has_hidden_characters(text):
    return any(unicodedata.category(c) in ("Cc", "Cf", "Zl") for c in text.replace("\n", ""))


def test_each_format_spells_a_set_as_documented(tallyset):
    data = tallyset.baskets("ba ab ab a c")
    options = ["mine", data, "--top", 1, "--bounds", "--format"]
    assert tallyset(*options, "fimi").out == "a b (3) [2,3]\n"
    assert tallyset(*options, "jsonl").out == (
        '{"items":["a","b"],"count":3,"support":0.6,"lower":2,"upper":3}\n'
    )
    assert tallyset(*options, "csv").out == (
        'items,count,support,lower,upper\n"[""a"",""b""]",3,0.6,2,3\n'
    )
    assert tallyset(*options, "table").lines == [
        "count  support  lower  upper  items",
        "    3      0.6      2      3  a, b",
    ]


def test_a_long_table_keeps_its_columns_past_the_records_that_set_them(tallyset):
    lines = [[f"é{bit}" for bit in range(11) if row >> bit & 1] for row in range(1, 3000)]
    data = tallyset.write("bits.jsonl", "\n".join(map(json.dumps, lines)))
    options = ["mine", data, "--kind", "frequent", "-c", 1]
    sets = tallyset.records(*options)
    width = max(len(f"{each['support']:.4g}") for each in sets[:1000])
    expected = [
        f"{each['count']:5}  {each['support']:{width}.4g}  {', '.join(each['items'])}"
        for each in sets
    ]
    assert len(expected) == 2047
    assert tallyset(*options, "--format", "table").lines[1:] == expected


def test_the_empty_set_in_each_format(tallyset):
    options = ["mine", tallyset.baskets("a a"), "-c", 1, "--kind", "frequent", "--min-size", 0]
    assert tallyset(*options, "--format", "fimi").lines == ["(2)", "a (2)"]
    assert tallyset(*options).lines[1:] == ['"[]",2,1.0', '"[""a""]",2,1.0']


@pytest.mark.parametrize(
    ("name", "start"),
    [("s.csv", "items,"), ("s.JSONL", '{"items"'), ("s.fimi", "a b (3)"), ("s.out", "items,")],
)
def test_the_format_follows_the_extension(tallyset, name, start):
    assert tallyset("mine", tallyset.baskets("ab ab ab a c"), "-o", name).out == ""
    assert (tallyset.folder / name).read_text().startswith(start)


def test_awkward_labels_read_back_exactly(tallyset):
    options = ["mine", awkward_data(tallyset), "-c", 1, "--kind", "closed", "--min-size", 2]
    expected = sorted(sorted([label, "plain"], key=str.encode) for label in AWKWARD)
    assert sorted(record["items"] for record in tallyset.records(*options)) == expected
    assert sorted(json.loads(row["items"]) for row in tallyset(*options).rows) == expected


@pytest.mark.parametrize("format_name", ["table", "csv", "jsonl"])
@pytest.mark.parametrize(
    "command",
    [
        ["mine", "-c", 1],
        ["mine", "-c", 1, "--cells"],
        ["rules", "-c", 1],
        ["info"],
        ["table", *AWKWARD[9:14]],
    ],
)
def test_labels_neither_act_on_a_terminal_nor_start_a_formula(tallyset, command, format_name):
    run = tallyset(command[0], awkward_data(tallyset), *command[1:], "--format", format_name)
    assert "plain" in run.out or "wipe" in run.out
    assert not has_hidden_characters(run.out + run.err)
    if format_name == "csv":
        cells = [cell for row in run.rows for cell in row.values()]
        assert not any(cell.startswith(("=", "+", "-", "@", "\t", "\r")) for cell in cells)


def test_messages_hold_no_control_characters(tallyset):
    assert not has_hidden_characters(tallyset("mine", "no\x1b[2Jfile", status=1).err)
    run = tallyset("mine", awkward_data(tallyset), "--with", "\x1b[2Jwip", status=2)
    assert not has_hidden_characters(run.err)


@pytest.mark.parametrize("label", ["two words", "(3)", "[1,2]", "no\xa0break", "\x1b[2J", "a\nb"])
def test_fimi_refuses_a_label_that_it_would_garble(tallyset, label):
    data = tallyset.write("data.jsonl", json.dumps([label, "a"]) + '\n["a"]\n["b"]\n')
    options = ["mine", data, "--format", "fimi"]
    run = tallyset(*options, "-c", 1, status=2)
    assert run.out == ""
    assert "--format csv" in run.err
    assert tallyset(*options, "-c", 2).out == "a (2)\n"
    assert len(tallyset(*options, "-c", 1, "--without", label).lines) == 2
    tallyset(*options, "-c", 2, "--kind", "free", "--border", "infrequent", status=2)


def test_a_terminal_shows_a_small_result_whole(tallyset):
    lines = on_terminal(
        tallyset, "mine", tallyset.baskets("abcdefgh"), "-c", 1, "--kind", "frequent"
    )
    assert lines[0].split() == ["count", "support", "items"]
    assert len(lines) == 1 + 255 + 1


@pytest.mark.parametrize("more", [[], ["--sort"], ["--cells"]])
def test_a_terminal_shows_one_screen_of_a_huge_result(tallyset, more):
    data = tallyset.write("wide.dat", " ".join(map(str, range(40))) + "\n")
    lines = on_terminal(tallyset, "mine", data, "-c", 1, "--kind", "frequent", *more)
    assert 15 < len(lines) <= 30
    assert any(f"of {2**40 - 1} sets; -o FILE" in line for line in lines)


def test_a_terminal_shows_all_that_was_asked_for(tallyset):
    options = ["mine", tallyset.baskets("abcdefghijk"), "-c", 1, "--kind", "frequent", "-q"]
    assert len(on_terminal(tallyset, *options, "--format", "table")) == 1 + 2047
    assert len(on_terminal(tallyset, *options, "--top", 1500)) == 1 + 1500
    assert "of 2047 sets" in on_terminal(tallyset, *options)[-1]


def test_a_terminal_shows_one_screen_of_other_records(tallyset):
    data = tallyset.baskets("abcdefghij -")
    lines = on_terminal(tallyset, "rules", data, "-c", 1, "--prune", "none")
    assert len(lines) <= 24
    assert any("of 5110 rows; -o FILE" in line for line in lines)
