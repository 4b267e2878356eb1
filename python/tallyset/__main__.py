"""`python -m tallyset` runs the command, also where pip's folder of scripts is not on the PATH."""

import os
import shutil
import signal
import subprocess
import sys
from collections.abc import Iterator
from importlib import metadata
from pathlib import Path

NAME = "tallyset.exe" if sys.platform == "win32" else "tallyset"


def _places() -> Iterator[Path]:
    """Where the command may be, starting with the one that came with this package."""
    site = Path(__file__).parents[1]
    yield site / "bin" / NAME  # After `pip install --target`.
    for distribution in metadata.distributions(name="tallyset", path=[str(site)]):
        yield from (site / file for file in distribution.files or () if file.name == NAME)
    if on_path := shutil.which(NAME):
        yield Path(on_path)


def main() -> None:
    command = next((os.path.normpath(place) for place in _places() if place.is_file()), None)
    if command is None:
        sys.exit("tallyset: the command is missing from this installation; install tallyset again")
    if sys.platform == "win32":
        # Windows cannot replace a process. The command gets Ctrl-C too, and answers it.
        signal.signal(signal.SIGINT, lambda *_: None)
        sys.exit(subprocess.call([command, *sys.argv[1:]]))
    os.execv(command, [command, *sys.argv[1:]])


if __name__ == "__main__":
    main()
