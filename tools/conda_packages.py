"""Fetches packages from conda-forge into a folder, with neither conda nor root.

Usage: python conda_packages.py FOLDER SPEC

CMake runs it for each library that the system lacks. TALLYSET_CONDA_CHANNEL may name a mirror.
"""

import asyncio
import os
import shutil
import sys
from pathlib import Path

import rattler
from rattler.package_streaming import download_and_extract

CHANNEL = os.environ.get("TALLYSET_CONDA_CHANNEL", "conda-forge")


def unpack(folder: Path, spec: str, system: str | None = None) -> Path:
    """Unpacks one package for `system`, such as win-64, without those that it depends on."""

    async def fetch(destination: Path) -> None:
        gateway = rattler.Gateway(cache_dir=folder.parent / "cache")
        subdirs = [rattler.Subdir(system) if system else rattler.Subdir.current()]
        found = await gateway.query([CHANNEL], subdirs, [spec], recursive=False)
        records = [record for records in found for record in records]
        if not records:
            raise LookupError(f"{CHANNEL} has no {spec} for {subdirs[0]}")
        newest = max(records, key=lambda record: (record.version, record.build_number))
        await download_and_extract(rattler.Client(), newest.url, destination, newest.sha256)

    if not folder.exists():
        unfinished = folder.with_name(folder.name + ".part")
        shutil.rmtree(unfinished, ignore_errors=True)
        asyncio.run(fetch(unfinished))
        unfinished.rename(folder)
    return folder


def install(folder: Path, specs: list[str], system: str) -> Path:
    """Installs programs for `system`, with all that they need to run."""

    async def fetch() -> None:
        cache = folder.parent / "cache"
        records = await rattler.solve(
            [CHANNEL],
            specs,
            gateway=rattler.Gateway(cache_dir=cache),
            platforms=[rattler.Subdir(system), rattler.Subdir("noarch")],
            virtual_packages=[
                rattler.GenericVirtualPackage(
                    rattler.PackageName(name), rattler.Version(version), rattler.BuildString("0")
                )
                for name, version in (
                    {"__win": "10"}
                    if system == "win-64"
                    else {"__unix": "0", "__linux": "5", "__glibc": "2.28"}
                ).items()
            ],
        )
        await rattler.install(
            records, folder, cache, platform=rattler.Subdir(system), show_progress=False
        )

    finished = folder / "finished"
    if not finished.exists():
        asyncio.run(fetch())
        finished.touch()
    return folder


if __name__ == "__main__":
    unpack(Path(sys.argv[1]), sys.argv[2])
    os._exit(0)  # rattler's threads may still be calling Python, and would crash a normal exit.
