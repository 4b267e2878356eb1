"""Sums up what a program lists, so that two listings can be compared without being kept."""

import os
import subprocess
from collections.abc import Callable
from typing import NamedTuple

from bench.harness import Bench
from bench.timing import Arguments


class Checksum(NamedTuple):
    """Of the non-empty sets with their counts, in any order."""

    sets: int
    digest: int


def checksum(bench: Bench, command: Callable[[str], Arguments], bounds: bool = False) -> Checksum:
    """Runs a program untimed. `command` gets the file to which it must list, in FIMI format."""
    summer = [str(bench.program("listing_checksum")), *["--bounds"] * bounds]
    reading, writing = os.pipe()
    argv = [str(argument) for argument in command(f"/dev/fd/{writing}")]
    quiet = subprocess.DEVNULL
    with subprocess.Popen(argv, stdout=quiet, stderr=quiet, pass_fds=[writing]) as lister:
        os.close(writing)
        with os.fdopen(reading) as listing:
            sums = subprocess.check_output(summer, stdin=listing)
    if lister.returncode != 0:
        raise subprocess.CalledProcessError(lister.returncode, argv)
    return Checksum(*map(int, sums.split()))


def own_checksum(bench: Bench, arguments: Arguments) -> Checksum:
    """Of what tallyset lists on all cores."""
    return checksum(
        bench, lambda out: [bench.tallyset, *arguments, "-o", out], "--bounds" in arguments
    )
