"""What follows from the library's tables of options."""

import inspect
import re
import runpy
from pathlib import Path

import pytest

import tallyset as ts
from tallyset import _core

ROOT = Path(__file__).resolve().parents[2]
BASKETS = [["a", "b"], ["a", "b"], ["c"]]
COMMANDS = _core.describe_commands()
FLAG = re.compile(r"(?<![\w-])(--[a-z]|-[cosjq]\b)")


def library_strings():
    """Each string literal of the library, with adjacent ones joined."""
    for path in sorted((ROOT / "src").rglob("*.[ch]pp")):
        code = re.sub(r"(?m)^\s*//.*", "", path.read_text(encoding="utf-8"))
        # Examples are command lines, which only the command's help shows.
        code = re.sub(r"(?s)description\.examples = .*?\}\};", "", code)
        code = re.sub(r'"\s*\n\s*"', "", code.replace("'\"'", ""))
        for text in re.findall(r'"((?:[^"\\\n]|\\.)*)"', code):
            yield path, text


def test_the_generated_modules_are_current():
    generated = runpy.run_path(str(ROOT / "python/generate.py"))["generated"]()
    for name, content in generated.items():
        stored = (ROOT / "python/tallyset" / name).read_text(encoding="utf-8")
        assert stored == content, "run python/generate.py"


@pytest.mark.parametrize("command", COMMANDS, ids=lambda command: command["name"])
def test_every_option_is_a_keyword(command):
    function = getattr(ts, command["name"])
    known = {*inspect.signature(function).parameters, *ts.Options.__optional_keys__}
    assert {row["keyword"] for row in command["options"]} <= known
    assert not FLAG.search(function.__doc__)


def test_the_library_spells_no_flag():
    assert [(path.name, text) for path, text in library_strings() if FLAG.search(text)] == []


def test_messages_name_only_options_that_exist():
    known = {row["id"] for command in COMMANDS for row in command["options"]}
    known |= {"format", "output", "show", "stats", "threads", "memory-limit", "join"}
    named = {id for _, text in library_strings() for id in re.findall(r"\{@([^}=]*)", text)}
    assert len(named) > 20
    assert named - known == set()


@pytest.mark.parametrize(
    ("call", "spelled"),
    [
        (lambda: ts.rules(BASKETS, max_negated=2), "negative=True"),
        (lambda: ts.mine(BASKETS, min_count=1, border="all"), 'kind="free"'),
        (lambda: ts.mine(BASKETS, kind="maximal"), "min_count="),
        (lambda: ts.mine(BASKETS, count=True, min_count=1, cells=True), "cells=True"),
        (lambda: ts.index(BASKETS, min_count=1, with_="a"), "with_="),
        (lambda: ts.sizes(), "rows="),
        (lambda: ts.read(b"order,product\n1,tea\n1,jam\n2,tea\n"), 'id="order", item="product"'),
    ],
)
def test_errors_spell_options_as_keywords(call, spelled):
    with pytest.raises(ts.UsageError) as raised:
        call()
    assert spelled in str(raised.value)
    assert not FLAG.search(str(raised.value))


def test_a_label_that_looks_like_an_option_stays_as_it_is():
    with pytest.raises(ts.UsageError, match=r'"--top \{@top\}"'):
        ts.mine(BASKETS, with_="--top {@top}")
