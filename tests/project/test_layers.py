"""The check of the layers fails on each thing that it forbids, and on nothing else."""

import subprocess
import sys
from pathlib import Path

import pytest

CHECK = Path(__file__).resolve().parents[2] / ".ci/layers.py"


def check(root, file, line):
    (root / "src").mkdir()
    (root / file).parent.mkdir(parents=True, exist_ok=True)
    (root / file).write_text(f"#pragma once\n{line}\n", encoding="utf-8")
    return subprocess.run(
        [sys.executable, CHECK, root], capture_output=True, text=True, check=False
    )


FOR_THE_PLATFORM = [
    "#include <unistd.h>",
    "#  include <sys/mman.h>",
    "#include <windows.h>",
    "#ifdef _WIN32",
    "#if defined(__APPLE__)",
    "#pragma GCC unroll 4",
    "int bits = __builtin_popcount(word);",
    "using Wide = __int128;",
    "[[gnu::noinline]] void grow();",
    """if (c == '"') __builtin_trap(); else say("no");""",
]


@pytest.mark.parametrize("line", FOR_THE_PLATFORM)
@pytest.mark.parametrize("file", ["src/read/a.hpp", "cli/a.cpp", "include/tallyset/a.hpp"])
def test_system_headers_and_builtins_fail_outside_their_folder(tmp_path, file, line):
    done = check(tmp_path, file, line)
    assert done.returncode == 1
    assert f"{Path(file)}:2: " in done.stdout


@pytest.mark.parametrize("target", ["commands/run.hpp", "write/cells.hpp"])
def test_an_include_may_point_neither_up_nor_sideways(tmp_path, target):
    done = check(tmp_path, "src/read/a.cpp", f'#include "{target}"')
    assert done.returncode == 1
    assert "read may not include from" in done.stdout


@pytest.mark.parametrize(
    ("file", "line"),
    [
        ("src/platform/posix/a.cpp", "\n".join(FOR_THE_PLATFORM)),
        ("src/read/a.cpp", '#include <vector>\n#include <zstd.h>\n#include "base/text.hpp"'),
        ("python/bindings/a.cpp", 'type.def("__len__", size);  // Not __builtin_expect.'),
    ],
)
def test_what_is_allowed_passes(tmp_path, file, line):
    assert check(tmp_path, file, line).returncode == 0


@pytest.mark.parametrize(
    ("second", "status"),
    [
        ("namespace a {\nstruct Join : Base {", 1),
        ("namespace a {\nnamespace {\n}  // namespace\nclass Join final {", 1),
        ("namespace a {\nclass Join;", 0),
        ("namespace a {\nnamespace {\nclass Join {", 0),
        ("namespace b {\nclass Join {", 0),
    ],
)
def test_two_types_may_not_share_a_name(tmp_path, second, status):
    (tmp_path / "cli").mkdir()
    (tmp_path / "cli/first.hpp").write_text("namespace a {\nclass Join {\n")
    done = check(tmp_path, "src/read/second.cpp", second)
    assert done.returncode == status
    assert ("a::Join is also defined at" in done.stdout) == bool(status)
