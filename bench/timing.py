"""Times whole processes and Python calls."""

import os
import resource
import signal
import subprocess
import tempfile
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

Arguments = Sequence[str | int | float | Path]

# A short job is repeated until this much time has gone into it, so that start-up is measured well.
REPEAT_SECONDS = 0.3
MOST_REPEATS = 200
# A job longer than this runs once: its noise is small beside the time that repeats would take.
LONG_SECONDS = 3.0


@dataclass(frozen=True)
class Timing:
    """The fastest of some runs. A run that failed has a `failure` and is no result."""

    seconds: float
    cpu_seconds: float
    peak_mb: float | None = None
    out: str = ""
    err: str = ""
    failure: str | None = None


def fastest(first: Timing, again: Callable[[], Timing], runs: int) -> Timing:
    """Repeats a job `runs` times, more often when it is short and not at all when it is long."""
    timings = [first]
    while not first.failure and first.seconds < LONG_SECONDS and len(timings) < MOST_REPEATS:
        if len(timings) >= runs and sum(timing.seconds for timing in timings) >= REPEAT_SECONDS:
            break
        timings.append(again())
        if timings[-1].failure:
            return timings[-1]
    return replace(
        first,
        seconds=min(timing.seconds for timing in timings),
        cpu_seconds=min(timing.cpu_seconds for timing in timings),
    )


def time_call(
    call: Callable[[], object], runs: int, inspect: Callable[[object], None] | None = None
) -> Timing:
    """`inspect` gets the first run's result, outside the clock."""

    def once(inspect: Callable[[object], None] | None = None) -> Timing:
        wall, cpu = time.perf_counter(), time.process_time()
        result = call()
        timing = Timing(time.perf_counter() - wall, time.process_time() - cpu)
        if inspect:
            inspect(result)
        del result  # Freeing the result is no part of the job.
        return timing

    return fastest(once(inspect), once, runs)


def time_command(
    arguments: Arguments,
    *,
    runs: int,
    timeout: float,
    keep_output: bool = False,
    limits: Sequence[str] = (),
    env: Mapping[str, str] | None = None,
) -> Timing:
    """Standard output goes to /dev/null unless `keep_output`. `limits` are for prlimit."""
    argv = [str(argument) for argument in arguments]
    environment = None if env is None else {**os.environ, **env}

    # A child of this process would start with this process's peak memory as its own, so the first
    # run goes through GNU time, which is small. The repeats do without its half millisecond.
    with tempfile.NamedTemporaryFile("r") as peak:
        wrapped = ["time", "--quiet", "--format=%M", f"--output={peak.name}", *argv]
        if limits:
            wrapped = ["prlimit", *limits, *wrapped]
        first = _run(wrapped, timeout, keep_output, environment)
        if kilobytes := peak.read():
            first = replace(first, peak_mb=int(kilobytes) / 1024)
    return fastest(first, lambda: _run(argv, timeout, keep_output, environment), runs)


def _run(
    argv: list[str], timeout: float, keep_output: bool, env: Mapping[str, str] | None
) -> Timing:
    with tempfile.TemporaryFile() as out, tempfile.TemporaryFile() as err:
        start = time.perf_counter()
        process = subprocess.Popen(
            argv,
            stdin=subprocess.DEVNULL,
            stdout=out if keep_output else subprocess.DEVNULL,
            stderr=err,
            env=env,
            start_new_session=True,
        )
        usage = _wait(process, timeout)
        seconds = time.perf_counter() - start
        out.seek(0)
        err.seek(0)
        texts = [file.read().decode(errors="replace") for file in (out, err)]

    failure = None
    if seconds >= timeout:
        failure = f"over {timeout:.3g} s"
    elif process.returncode != 0:
        failure = f"status {process.returncode}"
    return Timing(seconds, usage.ru_utime + usage.ru_stime, None, texts[0], texts[1], failure)


def _wait(process: "subprocess.Popen[bytes]", timeout: float) -> resource.struct_rusage:
    """Waits without polling, and ends the process's group at the time-out or on Ctrl-C."""
    timer = threading.Timer(timeout, os.killpg, (process.pid, signal.SIGKILL))
    timer.start()
    try:
        _, status, usage = os.wait4(process.pid, 0)
    except BaseException:
        os.killpg(process.pid, signal.SIGKILL)
        raise
    finally:
        timer.cancel()
    process.returncode = os.waitstatus_to_exitcode(status)
    return usage
