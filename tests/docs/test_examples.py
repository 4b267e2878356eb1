"""Runs the examples in the README and under docs/.

A page's `console` and `python` blocks run in order in one folder. A command runs on a terminal
and must print the lines shown below it, if any: spacing and times are ignored, and "..." stands
for anything. Python blocks share their variables, and one with ">>>" is a doctest.
"""

import doctest
import os
import pty
import re
import shutil
import subprocess
import sys
import termios
from contextlib import suppress
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
COMMAND = Path(os.environ.get("TALLYSET_COMMAND", ROOT / "build/release/tallyset")).resolve()


def blocks(page):
    return re.findall(r"^```(console|python)\n(.*?)^```$", page.read_text(), re.M | re.S)


def commands(block):
    """Each command, which may go on after a backslash, with the lines shown below it."""
    return re.findall(r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", block, re.M)


def run_on_terminal(command):
    ours, theirs = pty.openpty()
    termios.tcsetwinsize(theirs, (50, 100))
    environment = os.environ | {"PATH": f"{COMMAND.parent}:{os.environ['PATH']}", "TERM": "dumb"}
    argv = ["bash", "-c", command]
    output = b""
    with subprocess.Popen(
        argv, stdin=subprocess.DEVNULL, stdout=theirs, stderr=theirs, env=environment
    ) as process:
        os.close(theirs)
        with suppress(OSError):  # How a terminal reports its end.
            while chunk := os.read(ours, 1 << 16):
                output += chunk
    os.close(ours)
    # What a carriage return overwrites, such as a progress bar, is not left on the screen.
    lines = re.sub(r"\x1b\[[0-9;]*[A-Za-z]", "", output.decode()).split("\r\n")
    return process.returncode, "\n".join(line.rpartition("\r")[2] for line in lines)


def matches(shown, printed):
    def plain(text):
        return " ".join(re.sub(r"\b[\d.]+ ?m?s\b", "TIME", text).split())

    pattern = ".*".join(re.escape(part.strip()) for part in plain(shown).split("..."))
    return re.fullmatch(pattern, plain(printed)) is not None


def check_console(block):
    assert block.startswith("$ "), f"a console block starts with a command:\n{block}"
    for command, shown in commands(block):
        status, printed = run_on_terminal(command)
        assert status == 0 or re.search("^tallyset: ", shown, re.M), f"$ {command}\n{printed}"
        assert not shown.strip() or matches(shown, printed), f"$ {command}\n{printed}"


def check_python(block, variables, page):
    if ">>>" not in block:
        exec(compile(block, page.name, "exec"), variables)
        return
    test = doctest.DocTestParser().get_doctest(block, {}, page.name, None, 0)
    test.globs = variables
    runner = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE)
    assert runner.run(test, clear_globs=False).failed == 0


@pytest.mark.parametrize("page", list(filter(blocks, PAGES)), ids=lambda page: page.name)
def test_examples(page, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    (tmp_path / "scripts").mkdir()
    (tmp_path / "scripts/run").symlink_to(COMMAND)
    monkeypatch.chdir(tmp_path)
    variables = {"__name__": "__main__"}
    for language, block in blocks(page):
        if language == "console":
            check_console(block)
        else:
            check_python(block, variables, page)


def test_shown_output_is_compared():
    assert matches("a  1\n...\nz in 0.1 s", "a 1\nb 2\nz in 12 ms\n")
    assert not matches("a 1", "a 12")
    with pytest.raises(AssertionError):
        check_console("$ echo one\ntwo\n")
    with pytest.raises(AssertionError):
        check_console("$ false\n")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text(), flags=re.S)
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", prose)
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_cpp_page_shows_the_compiled_example():
    page = (ROOT / "docs/cpp.md").read_text()
    for name in ["CMakeLists.txt", "shop.cpp", "expected.txt"]:
        assert (ROOT / "examples/cpp" / name).read_text() in page


def test_the_example_files_come_from_their_generator(tmp_path):
    for generator in ROOT.glob("examples/make_*.py"):
        subprocess.run([sys.executable, generator, tmp_path], check=True)
    for name in ["shop.csv", "orders.csv", "sales.csv", "products.csv", "members.csv"]:
        assert (tmp_path / name).read_bytes() == (ROOT / "examples" / name).read_bytes()
