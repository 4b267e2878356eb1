"""Ctrl-C, full disks, closed pipes and the memory limit: a prompt stop, and nothing lost."""

import contextlib
import fcntl
import os
import pty
import random
import resource
import select
import signal
import stat
import subprocess
import termios
import time

import pytest

OLD = "the old result\n"
# Only a hang takes this long.
PATIENCE = 30


@pytest.fixture
def endless(tallyset):
    """The arguments of a listing that would take hours."""
    data = tallyset.write("wide.dat", " ".join(map(str, range(45))) + "\n")
    return ["mine", data, "-c", 1, "--kind", "frequent"]


@pytest.fixture
def small(tallyset):
    return ["mine", tallyset.write("small.dat", "1 2\n1\n"), "-c", 2, "--format", "fimi"]


@contextlib.contextmanager
def started(tallyset, *arguments, **options):
    streams = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    command = [tallyset.path, *map(str, arguments)]
    with subprocess.Popen(command, cwd=tallyset.folder, **streams | options) as process:
        try:
            yield process
        finally:
            process.kill()


def temporary_files(tallyset):
    return list(tallyset.folder.glob(".tallyset-*"))


def wait_until(condition):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.002)


@pytest.mark.parametrize(
    "command",
    [["mine"], ["rules"], ["recommend"], ["dependence"], ["sizes"], ["info"], ["table", "a"],
     ["explain", "a"], ["query", "a"], ["index", "-c", 1]],
    ids=lambda command: command[0],
)  # fmt: skip
def test_ctrl_c_stops_every_command_that_waits_for_input(tallyset, command):
    old = tallyset.write("result", OLD)
    with started(tallyset, command[0], "-", *command[1:], "-o", old) as process:
        wait_until(lambda: temporary_files(tallyset))
        process.send_signal(signal.SIGINT)
        assert process.wait(PATIENCE) == 130
    assert old.read_text() == OLD
    assert not temporary_files(tallyset)


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_a_signal_while_writing_leaves_the_old_file(tallyset, endless, stop):
    old = tallyset.write("result.table", OLD)
    with started(
        tallyset, *endless, "-o", old, preexec_fn=lambda: signal.signal(stop, signal.SIG_DFL)
    ) as process:
        wait_until(lambda: any(file.stat().st_size for file in temporary_files(tallyset)))
        process.send_signal(stop)
        assert process.wait(PATIENCE) == 128 + stop
    assert old.read_text() == OLD
    assert not temporary_files(tallyset)


def test_ctrl_c_stops_a_write_that_nobody_reads(tallyset, endless):
    reader, writer = os.pipe()
    with started(tallyset, *endless, stdout=writer, stderr=writer) as process:
        wait_until(lambda: not select.select([], [writer], [], 0)[1])
        process.send_signal(signal.SIGINT)
        assert process.wait(PATIENCE) == 130
    os.close(reader)
    os.close(writer)


def test_a_long_job_shows_progress_and_ctrl_c_erases_it(tallyset, endless):
    ours, theirs = pty.openpty()
    with started(tallyset, *endless, "-o", os.devnull, stderr=theirs) as process:
        assert select.select([ours], [], [], PATIENCE)[0]
        assert os.read(ours, 1000).startswith(b"\r\x1b[K[")
        process.send_signal(signal.SIGINT)
        assert process.wait(PATIENCE) == 130
        assert b"\r\x1b[K" in os.read(ours, 10_000)
    os.close(ours)
    os.close(theirs)


def test_ctrl_c_typed_under_the_progress_bar_stops_the_job(tallyset, endless):
    ours, theirs = pty.openpty()
    termios.tcsetwinsize(theirs, (24, 80))
    terminal = dict.fromkeys(["stdin", "stdout", "stderr"], theirs) | {
        "start_new_session": True,
        "preexec_fn": lambda: fcntl.ioctl(0, termios.TIOCSCTTY),
    }

    def read_until(text):
        shown = b""
        while text not in shown:
            assert select.select([ours], [], [], PATIENCE)[0], shown
            shown += os.read(ours, 1000)

    with started(tallyset, *endless, "-o", os.devnull, **terminal) as process:
        read_until(b"] mining")
        os.write(ours, b"\x03")
        assert process.wait(PATIENCE) == 130
        read_until(b"tallyset: interrupted")
    os.close(ours)
    os.close(theirs)


def test_a_closed_pipe_ends_the_listing_quietly(tallyset, endless):
    with started(tallyset, *endless) as process:
        assert process.stdout.readline() == b"items,count,support\n"
        process.stdout.close()
        assert process.wait(PATIENCE) == 0
        assert process.stderr.read() == b""


def test_a_file_that_cannot_grow_leaves_the_old_one(tallyset, endless):
    def limit_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000))

    old = tallyset.write("result.csv", OLD)
    with started(tallyset, *endless, "-o", old.name, preexec_fn=limit_files) as process:
        assert process.wait(PATIENCE) == 1
        assert process.stderr.read().startswith(
            b"tallyset: cannot write result.csv: File too large"
        )
    assert old.read_text() == OLD
    assert not temporary_files(tallyset)


def test_a_full_disk_is_an_error_however_little_was_written(tallyset, small):
    assert "No space left" in tallyset(*small, "-o", "/dev/full", status=1).err


def test_an_unwritable_path_fails_before_the_input_is_read(tallyset):
    assert "create its folder" in tallyset("mine", "absent.csv", "-o", "no/out.csv", status=1).err
    assert "Is a directory" in tallyset("mine", "absent.csv", "-o", ".", status=1).err


def test_a_failed_run_leaves_the_old_file_or_none(tallyset, small):
    old = tallyset.write("old.csv", OLD)
    for name in ("old.csv", "new.csv"):
        tallyset(*small, "--with", "7", "-o", name, status=2)
    assert old.read_text() == OLD
    assert sorted(file.name for file in tallyset.folder.iterdir()) == ["old.csv", "small.dat"]


def test_the_input_is_never_the_output(tallyset, small):
    data = small[1]
    (tallyset.folder / "soft").symlink_to(data.name)
    (tallyset.folder / "hard").hardlink_to(data)
    for name in (data, "./small.dat", "soft", "hard"):
        assert "also an input" in tallyset(*small, "-o", name, status=2).err
    assert data.read_text() == "1 2\n1\n"


def test_a_redirected_input_is_never_the_output(tallyset, small):
    data = small[1]
    with data.open() as same, started(tallyset, "mine", "-", "-o", data, stdin=same) as process:
        assert process.wait(PATIENCE) == 2
    with data.open("a") as same, started(tallyset, *small, stdout=same) as process:
        assert process.wait(PATIENCE) == 2
    assert data.read_text() == "1 2\n1\n"


def test_a_link_stays_and_its_target_keeps_its_permissions(tallyset, small):
    target = tallyset.write("target", OLD)
    target.chmod(0o640)
    (tallyset.folder / "links").mkdir()
    for name in ("target", "absent"):
        link = tallyset.folder / "links" / name
        link.symlink_to(f"../{name}")
        tallyset(*small, "-o", link)
        assert link.is_symlink()
        assert (tallyset.folder / name).read_text() == "1 (2)\n"
    assert stat.S_IMODE(target.stat().st_mode) == 0o640


def test_devices_and_pipes_are_written_in_place(tallyset, small):
    assert tallyset(*small, "-o", os.devnull).out == ""
    assert tallyset(*small, "-o", "-").out == "1 (2)\n"
    fifo = tallyset.folder / "fifo"
    os.mkfifo(fifo)
    with started(tallyset, *small, "-o", fifo) as process:
        assert fifo.read_text() == "1 (2)\n"
        assert process.wait(PATIENCE) == 0
    assert fifo.is_fifo()


def test_standard_output_by_name_is_appended_to(tallyset, small):
    log = tallyset.write("log", OLD)
    with (
        log.open("a") as file,
        started(tallyset, *small, "-o", "/dev/stdout", stdout=file) as process,
    ):
        assert process.wait(PATIENCE) == 0
    assert log.read_text() == OLD + "1 (2)\n"


@pytest.mark.parametrize(
    "options",
    [
        ["--kind", "frequent", "--sort", "--max-size", 5],
        ["--kind", "frequent", "--top", 10**9],
        ["--kind", "ndi", "--count"],
    ],
)
def test_the_memory_limit_stops_a_job_that_needs_more(tallyset, options):
    chance = random.Random(1)
    rows = [chance.sample(range(60), 30) for _ in range(5000)]
    data = tallyset.write("dense.dat", "".join(" ".join(map(str, row)) + "\n" for row in rows))
    run = tallyset("mine", data, "-c", 2, *options, "--memory-limit", "32M", status=3)
    assert run.err.count("\n") == 1
    assert "32 MB" in run.err


def test_a_search_whose_tables_do_not_fit_goes_on_without_them(tallyset):
    # Every subset of 16 items is free here, and their tables take 43 MB.
    rows = ([item for item in range(16) if row >> item & 1] for row in range(1, 1 << 16))
    data = tallyset.write("cube.dat", "".join(" ".join(map(str, row)) + "\n" for row in rows))
    job = ("mine", data, "-c", 1, "--bounds", "--format", "fimi", "-j", 1)
    whole = tallyset(*job)
    assert len(whole.lines) == 65535
    for limit in ("36M", "48M"):
        assert tallyset(*job, "--memory-limit", limit).raw == whole.raw


def test_the_lookup_of_a_store_is_not_overwritten(tallyset):
    data = tallyset.write("orders.csv", "order,item\n1,tea\n1,jam\n")
    lookup = tallyset.write("products.csv", "item,kind\ntea,drink\njam,food\n")
    reading = ["--id", "order", "--item", "item", "--lookup", lookup, "--tag", "kind"]
    tallyset("index", data, *reading, "--kind", "baskets", "-o", "all.tally")
    assert "also an input" in tallyset("mine", "all.tally", data, "-o", lookup, status=2).err
    assert lookup.read_text().startswith("item,kind")
