"""Limits, batches, interruption, threads and forks."""

import itertools
import multiprocessing
import os
import random
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

import tallyset as ts

TWO_KINDS = [["x", "y"]] * 1000 + [list(range(30))] * 3


def random_baskets(rows, items, share):
    rng = random.Random(5)
    return ts.read([[item for item in range(items) if rng.random() < share] for _ in range(rows)])


@pytest.fixture(scope="module")
def small():
    return random_baskets(300, 16, 0.5)


@pytest.fixture(scope="module")
def endless():
    """Counting its closed sets would take years, in little memory."""
    return random_baskets(400, 200, 0.8)


def count_endlessly(data, **options):
    return ts.mine(data, kind="closed", min_count=20, count=True, **options)


def test_a_result_too_large_is_an_error_with_its_size():
    assert ts.mine(TWO_KINDS, kind="frequent", min_count=3, count=True) == 1073741826
    assert len(ts.mine(TWO_KINDS, kind="closed", min_count=3)) == 2
    with pytest.raises(ts.LimitError, match=r"1,?073,?741,?826") as raised:
        ts.mine(TWO_KINDS, kind="frequent", min_count=3, memory_limit="256M")
    assert "batch_size" in "".join(raised.value.__notes__)


def test_too_many_rules_are_an_error_with_their_number():
    with pytest.raises(ts.LimitError, match=str(3**13 - 2**14 + 1)):
        ts.rules([range(13)], min_count=1, prune="none", max_then=13, memory_limit="100M")


def test_a_count_of_thousands_of_digits():
    assert ts.mine([range(15000)], kind="frequent", min_count=1, count=True) == 2**15000 - 1


@pytest.mark.parametrize(
    ("command", "options"),
    [(ts.mine, {"kind": "frequent", "bounds": True}), (ts.rules, {"prune": "none"})],
)
def test_batches_join_to_the_whole(small, command, options):
    whole = command(small, min_count=3, **options)
    batches = list(command(small, min_count=3, batch_size=500, **options))
    assert len(batches) > 1
    assert all(len(batch) >= 500 for batch in batches[:-1])
    for name in whole.columns:
        assert [value for batch in batches for value in batch[name]] == whole[name]


def test_batches_of_a_huge_result_can_be_abandoned():
    threads = len(os.listdir("/proc/self/task"))
    batches = ts.mine(TWO_KINDS, kind="frequent", min_count=3, batch_size=10_000)
    assert sum(map(len, itertools.islice(batches, 3))) >= 30_000
    batches.close()
    assert len(os.listdir("/proc/self/task")) <= threads + 1


def test_a_failure_in_batches_reaches_the_reader(small):
    with pytest.raises(ts.UsageError, match="nothing"):
        list(ts.rules(small, min_count=5, then="nothing", batch_size=10))


@pytest.mark.parametrize("threads", [1, 2])
def test_ctrl_c_interrupts_while_other_threads_run(endless, threads):
    # The signal comes from a Python thread, which runs only if the job has let go of the GIL.
    timer = threading.Timer(0.05, os.kill, (os.getpid(), signal.SIGINT))
    handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            timer.start()
            count_endlessly(endless, threads=threads)
    finally:
        signal.signal(signal.SIGINT, handler)


def test_progress_is_reported_and_can_stop_the_job(endless):
    def give_up(phase, fraction):
        assert phase
        assert fraction is None or 0 <= fraction <= 1
        raise TimeoutError

    with pytest.raises(TimeoutError):
        count_endlessly(endless, progress=give_up)


def test_the_progress_line_is_erased(capsys):
    def slow_baskets():
        while not (seen := capsys.readouterr().err):
            yield range(100_000)
        shown.append(seen)

    shown = []
    ts.read(slow_baskets(), progress=True)
    assert shown[0].startswith("\rtallyset: reading")
    assert capsys.readouterr().err.split("\r")[-2].isspace()


def test_threads_share_a_dataset_and_an_index(small):
    index = ts.index(small, min_count=5)

    def work(source):
        return ts.mine(source, kind="closed", min_count=5).to_dict(), source.query("1 & !2")

    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(work, [small, index] * 4))
    assert all(result == results[0] for result in results)


def count_sets(index):
    return ts.mine(index, kind="frequent", count=True, threads=2)


@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_forked_child_works_with_a_pickled_index(small):
    index = ts.index(small, min_count=5, threads=2)
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply_async(count_sets, [index]).get(60) == count_sets(index)


@pytest.mark.parametrize(
    "work",
    [
        "ts.mine(baskets, kind='closed', min_count=20, count=True, progress=report)",
        "ts.read(endless_baskets())",
        "while True: ts.mine(baskets[:3], kind='closed', min_count=1); busy.set()",
    ],
)
def test_python_exits_cleanly_while_a_daemon_thread_works(work):
    program = f"""
import random, threading, time
import tallyset as ts

baskets = [random.Random(seed).sample(range(200), 160) for seed in range(400)]
busy = threading.Event()

def report(phase, fraction):
    busy.set()

def endless_baskets():
    while True:
        busy.set()
        time.sleep(0.001)
        yield ["tea"]

def work():
    {work}

class Lingers:
    def __del__(self, sleep=time.sleep):
        sleep(0.3)  # Python is exiting by now, and the thread gets its turn.

threading.Thread(target=work, daemon=True).start()
busy.wait()
time.lingers = Lingers()
"""
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, timeout=60)
    assert (done.returncode, done.stderr) == (0, b"")
