"""Builds self-contained wheels. scripts/wheel installs the tools and then runs this."""

import argparse
import re
import shutil
import subprocess
import sys
from pathlib import Path

import conda_packages
from targets import TARGETS, prepare_compiler

ROOT = Path(__file__).resolve().parents[1]
WORK = ROOT / "build/wheel"
DOWNLOADS = WORK / "downloads"

# By the Python whose headers they are built with. The stable ABI serves all later versions too.
PYTHON_TAGS = {"3.12": "cp312-abi3", "3.11": "cp311-cp311"}


def run(*command: object) -> None:
    """Shows the output only of a command that fails."""
    done = subprocess.run(
        list(map(str, command)), stdout=subprocess.PIPE, stderr=subprocess.STDOUT, check=False
    )
    if done.returncode != 0:
        sys.stderr.buffer.write(done.stdout)
        sys.exit(f"tallyset: {command[0]} failed")


def run_module(*arguments: object) -> None:
    run(sys.executable, "-m", *arguments)


def build_pure_wheel() -> Path:
    """The Python sources and the metadata, which all wheels share."""
    folder = WORK / "pure"
    shutil.rmtree(folder, ignore_errors=True)
    run_module("build", "--wheel", "--no-isolation", "--skip-dependency-check", "--outdir", folder,
               "--config-setting=wheel.cmake=false", ROOT)  # fmt: skip
    return next(folder.glob("*.whl"))


def build_wheel(name: str, python: str, pure: Path, options: argparse.Namespace) -> None:
    target = TARGETS[name]
    work = WORK / (f"{name}-quick" if options.quick else name)
    shutil.rmtree(work / "unpacked", ignore_errors=True)
    run_module("wheel", "unpack", "--dest", work / "unpacked", pure)
    [content] = (work / "unpacked").iterdir()
    metadata = content / f"{content.name}.dist-info"

    headers = DOWNLOADS / f"python-{python}-{target.conda_system}"
    conda_packages.unpack(headers, f"python {python}.*", target.conda_system)
    settings = prepare_compiler(target, WORK / "compilers" / name, DOWNLOADS) | {
        "CMAKE_BUILD_TYPE": "Quick" if options.quick else "Release",
        "Python_EXECUTABLE": sys.executable,
        "SKBUILD_METADATA_DIR": metadata,
        "SKBUILD_SCRIPTS_DIR": content / f"{content.name}.data/scripts",
        "TALLYSET_DOWNLOADS": DOWNLOADS,
        "TALLYSET_FETCH": "all",
        "TALLYSET_GTEST_SOURCES": WORK / "sources/googletest",
        "TALLYSET_LIBRARY_SOURCES": WORK / "sources",
        "TALLYSET_PRECOMPILE": True,
        "TALLYSET_PYTHON": True,
        "TALLYSET_PYTHON_PACKAGE": headers,
        "TALLYSET_STABLE_ABI": True,
        "TALLYSET_TESTS": True,
        "TALLYSET_WHEEL": True,
    }
    # Both Pythons use one build folder, so that the library is compiled once.
    definitions = [f"-D{key}={value}" for key, value in settings.items()]
    run("cmake", "-S", ROOT, "-B", work, "-G", "Ninja", *definitions)
    run("cmake", "--build", work, "--target", "tallyset_command", "tallyset_python")
    run("cmake", "--install", work, "--prefix", content)

    description = (metadata / "WHEEL").read_text()
    tag = f"{PYTHON_TAGS[python]}-{target.wheel_platform}"
    description = re.sub(r"(?m)^Tag: .*$", f"Tag: {tag}", description)
    (metadata / "WHEEL").write_text(description.replace("Purelib: true", "Purelib: false"))
    run_module("wheel", "pack", "--dest-dir", options.folder, content)
    print(options.folder / f"{content.name}-{tag}.whl", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser("scripts/wheel", description="Builds an sdist and wheels.")
    parser.add_argument("folder", nargs="?", type=Path, default=ROOT / "dist", help="default: dist")
    parser.add_argument("--target", choices=[*TARGETS, "all"], default="linux-x86_64")
    parser.add_argument("--python", choices=PYTHON_TAGS, help="only this one; 3.12 is abi3")
    parser.add_argument("--quick", action="store_true", help="unoptimised, for a smoke test")
    options = parser.parse_args()

    run_module("build", "--sdist", "--no-isolation", "--skip-dependency-check",
               "--outdir", options.folder, ROOT)  # fmt: skip
    pure = build_pure_wheel()
    for name in TARGETS if options.target == "all" else [options.target]:
        for python in [options.python] if options.python else PYTHON_TAGS:
            print(f"tallyset: building for {name} and Python {python}", file=sys.stderr)
            build_wheel(name, python, pure, options)


if __name__ == "__main__":
    main()
