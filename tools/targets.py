"""The systems that wheels are built for, and how to compile for each on x86-64 Linux."""

import re
import shlex
import shutil
from dataclasses import dataclass
from pathlib import Path

import ziglang

import conda_packages

ZIG = Path(ziglang.__file__).parent

# macOS has iconv in a library of its own. The linker needs only its name and its symbols.
ICONV_STUB = """--- !tapi-tbd
tbd-version: 4
targets: [ arm64-macos ]
install-name: '/usr/lib/libiconv.2.dylib'
current-version: 7
compatibility-version: 7
exports:
  - targets: [ arm64-macos ]
    symbols: [ _iconv, _iconv_close, _iconv_open ]
...
"""


@dataclass(frozen=True)
class Target:
    wheel_platform: str
    conda_system: str
    cmake_system: str
    processor: str
    zig_triple: str | None = None


TARGETS = {
    "linux-x86_64": Target("manylinux_2_17_x86_64", "linux-64", "Linux", "x86_64"),
    "linux-aarch64": Target("manylinux_2_17_aarch64", "linux-aarch64", "Linux", "aarch64"),
    # MinGW's GCC is no choice: it misaligns AVX vectors on the stack.
    "windows": Target("win_amd64", "win-64", "Windows", "AMD64", "x86_64-windows-gnu"),
    "macos-arm64": Target(
        "macosx_14_0_arm64", "osx-arm64", "Darwin", "arm64", "aarch64-macos.14.0"
    ),
}


def prepare_compiler(target: Target, folder: Path, downloads: Path) -> dict[str, object]:
    """Puts the compiler's wrappers and notices into `folder`, and gives CMake's settings for it."""
    notices = folder / "notices"
    notices.mkdir(parents=True, exist_ok=True)
    if target.zig_triple:
        settings = _prepare_zig(target, folder, notices)
    else:
        settings = _prepare_gcc(target, downloads, notices)
    return settings | {
        "CMAKE_SYSTEM_NAME": target.cmake_system,
        "CMAKE_SYSTEM_PROCESSOR": target.processor,
        "CMAKE_SKIP_RPATH": True,
        "TALLYSET_NOTICES": notices,
    }


def _write_if_changed(file: Path, text: str) -> None:
    """A newer date alone would make everything compile again."""
    if not file.exists() or file.read_text() != text:
        file.write_text(text)


def _prepare_gcc(target: Target, downloads: Path, notices: Path) -> dict[str, object]:
    """GCC over an old C library. Zig's unwinder would clash with the one that ends threads."""
    system = target.conda_system
    version = {"linux-64": "12.4", "linux-aarch64": "14.3"}[system]
    packages = [f"gxx_impl_{system} {version}.*", f"sysroot_{system} 2.17.*"]
    prefix = conda_packages.install(downloads / f"gcc-{system}", packages, "linux-64")
    # conda's GCC would make every program look for its libraries in this folder first.
    for specs in prefix.glob("lib/gcc/*/*/specs"):
        specs.write_text(re.sub(r"-rpath [^\s}]+", "", specs.read_text()))
    notice = next(prefix.glob("share/licenses/*/RUNTIME.LIBRARY.EXCEPTION"))
    shutil.copytree(notice.parent, notices / "gcc-runtime", dirs_exist_ok=True)
    return {
        "CMAKE_C_COMPILER": prefix / f"bin/{target.processor}-conda-linux-gnu-gcc",
        "CMAKE_CXX_COMPILER": prefix / f"bin/{target.processor}-conda-linux-gnu-g++",
        "CMAKE_EXE_LINKER_FLAGS": "-s",
        "CMAKE_MODULE_LINKER_FLAGS": "-static-libstdc++",
    }


def _prepare_zig(target: Target, folder: Path, notices: Path) -> dict[str, object]:
    """Zig is Clang with the headers and runtime libraries of every system."""

    def wrapper(tool: str, *arguments: str) -> Path:
        script = folder / f"zig-{tool}"
        command = shlex.join([str(ZIG / "zig"), tool, *arguments])
        _write_if_changed(script, f'#!/bin/sh\nexec {command} "$@"\n')
        script.chmod(0o755)
        return script

    runtime = {"libc++": "lib/libcxx/LICENSE.TXT", "zig": "LICENSE"}
    # Zig compiles its runtime again for each level of optimisation and stripping that a link asks
    # for, so the link by which CMake identifies the compiler must ask for the same as the others.
    options = ["-target", str(target.zig_triple), "-O2", "-g0", "-s", "-fno-sanitize=undefined"]
    link = "-O2"
    settings: dict[str, object] = {}
    if target.cmake_system == "Windows":
        runtime["mingw-w64"] = "lib/libc/mingw/COPYING"
        settings["CMAKE_RC_COMPILER"] = wrapper("rc")
    if target.cmake_system == "Darwin":
        (folder / "libiconv.tbd").write_text(ICONV_STUB)
        link += f" -L{shlex.quote(str(folder))}"
        # Zig links a libc++ of its own, and so would allow what Apple's lacks on this macOS.
        checks = "_LIBCPP_HAS_VENDOR_AVAILABILITY_ANNOTATIONS"
        _write_if_changed(folder / "availability.h", f"#undef {checks}\n#define {checks} 1\n")
        # With modules, Apple's math.h takes a part of float.h, and libc++ never gives the rest.
        options.append("-fno-cxx-modules")
        settings |= {
            "CMAKE_CXX_FLAGS": f"-isystem {shlex.quote(str(folder))} -include availability.h",
            "CMAKE_INSTALL_NAME_TOOL": shutil.which("true"),
        }
    for name, notice in runtime.items():
        (notices / name).mkdir(exist_ok=True)
        shutil.copy(ZIG / notice, notices / name)
    return settings | {
        "CMAKE_C_COMPILER": wrapper("cc", *options),
        "CMAKE_CXX_COMPILER": wrapper("c++", *options),
        "CMAKE_AR": wrapper("ar"),
        "CMAKE_RANLIB": wrapper("ranlib"),
        "CMAKE_EXE_LINKER_FLAGS": link,
        "CMAKE_MODULE_LINKER_FLAGS": link,
    }
