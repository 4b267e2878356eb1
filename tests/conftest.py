"""Runs the built command: build/release/tallyset, or the one that TALLYSET_COMMAND names."""

import csv
import inspect
import io
import json
import os
import re
import subprocess
from dataclasses import dataclass
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[1]

# By kind of build, patterns of the tests that have no meaning there, with the reason.
WINDOWS = {
    r"test_a_signal_while_writing.*\[(1|15)\]": "Windows has neither SIGHUP nor SIGTERM",
    "test_a_file_that_cannot_grow": "Windows has no limit on the size of a process's files",
    "test_standard_output_by_name": "Windows has no /dev/stdout",
    "test_an_index_is_read_from_a_pipe": "Windows has no /dev/stdin",
    "test_a_link_stays": "Wine hides symbolic links from Windows programs",
    "test_a_redirected_input_is_never": "Wine cannot tell which file a Linux stream is open on",
    "test_a_long_job_shows_progress": "Wine's console redraws the bar with escapes of its own",
}
TSAN = {"test_a_search_whose_tables_do_not_fit": "the sanitizer's own memory fills the limit"}
SKIPPED = {"plain": {}, "asan": {}, "tsan": TSAN, "windows": WINDOWS}


def pytest_addoption(parser):
    parser.addoption(
        "--build",
        choices=SKIPPED,
        default="plain",
        help="the kind of build under test; tsan keeps the tests that choose a number of threads",
    )


def pytest_collection_modifyitems(config, items):
    build = config.getoption("--build")
    if build == "tsan":
        items[:] = [
            item for item in items if re.search(r'"-j|threads', inspect.getsource(item.function))
        ]
    for item in items:
        for pattern, reason in SKIPPED[build].items():
            if re.search(pattern, item.nodeid):
                item.add_marker(pytest.mark.skip(reason=reason))


@dataclass
class Run:
    status: int
    raw: bytes
    err: str

    @property
    def out(self):
        return self.raw.decode()

    @property
    def lines(self):
        return self.out.splitlines()

    @property
    def records(self):
        """The output of `--format jsonl`."""
        return [json.loads(line) for line in self.raw.splitlines()]

    @property
    def rows(self):
        """The output of `--format csv`, keyed by its header."""
        return list(csv.DictReader(io.StringIO(self.out, newline="")))


@dataclass
class Command:
    path: Path
    folder: Path

    def __call__(self, *arguments, status=0, stdin=b"", env=None):
        """Runs in `folder` and checks the exit status, unless `status` is None."""
        done = subprocess.run(
            [self.path, *map(str, arguments)],
            input=stdin.encode() if isinstance(stdin, str) else stdin,
            capture_output=True,
            cwd=self.folder,
            env=os.environ | (env or {}),
            timeout=120,
            check=False,
        )
        run = Run(done.returncode, done.stdout, done.stderr.decode(errors="replace"))
        assert status in (None, run.status), f"status {run.status}, not {status}: {run.err}"
        return run

    def records(self, *arguments, **options):
        return self(*arguments, "--format", "jsonl", **options).records

    def sets(self, *arguments, **options):
        """What `mine` lists, as counts by frozenset of labels."""
        records = self.records("mine", *arguments, **options)
        sets = {frozenset(record["items"]): record["count"] for record in records}
        assert len(sets) == len(records), "a set was listed twice"
        return sets

    def write(self, name, content):
        """Writes text or bytes, exactly as given, to a file in `folder`."""
        path = self.folder / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def baskets(self, words, name="baskets.jsonl"):
        """Writes a file in which each word is a basket, each letter an item, and `-` is empty."""
        lines = [json.dumps([] if word == "-" else list(word)) for word in words.split()]
        return self.write(name, "".join(line + "\n" for line in lines))


@pytest.fixture(scope="session")
def command_path():
    path = Path(os.environ.get("TALLYSET_COMMAND", ROOT / "build/release/tallyset")).resolve()
    if not path.is_file():
        pytest.fail(f"{path} is missing: scripts/run --version builds it")
    return path


@pytest.fixture
def tallyset(command_path, tmp_path):
    return Command(command_path, tmp_path)


@pytest.fixture(scope="module")
def module_tallyset(command_path, tmp_path_factory):
    """The same with one folder for the module, as Hypothesis and shared inputs need."""
    return Command(command_path, tmp_path_factory.mktemp("module"))
