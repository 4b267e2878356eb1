"""Checks the rules of the source's layout. docs/source-map.md describes them.

An include may not point to a higher layer, and only src/platform/ may include a header of the
operating system or name a compiler's builtin. It also checks that no two types share a name.
"""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

# From the bottom. Folders of one rank may not include each other.
LAYERS = [
    ["platform"],
    ["base"],
    ["kernels"],
    ["baskets", "theory"],
    ["sets"],
    ["search"],
    ["sources"],
    ["analyses"],
    ["read", "write"],
    ["arrow"],
    ["commands"],
    ["cli", "python"],
]
RANKS = {folder: rank for rank, folders in enumerate(LAYERS) for folder in folders}

INCLUDE = re.compile(r'\s*#\s*include\s*(["<])([^">]+)')

# Standard headers have no extension. Of the others, only those of these libraries are portable.
LIBRARIES = re.compile(r"(boost|fmt|hwy|nanobind)/.*|(Python|utf8proc|xxhash|zlib|zstd\w*)\.h")

# Names that start with two underscores belong to the compiler, as _WIN32 does. The vector
# types are left to the kernels.
BUILTIN = re.compile(
    r"\b(?!__VA_|__FILE__|__LINE__|__m\d|__mmask)(__\w+|_WIN\d+|_MSC_VER|_Pragma|asm)\b"
    r"|\[\[\s*(gnu|clang|msvc)::\w+|#\s*pragma(?!\s+once)"
)
STRING_OR_COMMENT = re.compile(r"""'(\\.|[^'\\])'|"(\\.|[^"\\])*"|//.*""")

NAMESPACE = re.compile(r"namespace ?([\w:]*) \{$")
TYPE = re.compile(r"(?:class|struct|enum class) (?:alignas\(\w+\) )?(\w+)( final)?( : .*)? \{")


def problems(path: Path, layer: str) -> Iterator[str]:
    """The public headers have no rank, and may include from no layer."""
    portable = layer != "platform"
    for number, line in enumerate(path.read_text(encoding="utf-8").splitlines(), 1):
        if portable and (builtin := BUILTIN.search(STRING_OR_COMMENT.sub("", line))):
            yield f"{path}:{number}: {builtin[0]} belongs in src/platform"
        if not (include := INCLUDE.match(line)):
            continue
        if (
            portable
            and include[1] == "<"
            and "." in include[2]
            and not LIBRARIES.fullmatch(include[2])
        ):
            yield f"{path}:{number}: <{include[2]}> belongs in src/platform"
        target = include[2].split("/")[0]
        if include[1] == '"' and target != layer and RANKS.get(target, -1) >= RANKS.get(layer, 0):
            yield f"{path}:{number}: {layer} may not include from {target}"


def shared_names(paths: list[Path]) -> Iterator[str]:
    """The linker would silently give two types of one name the same inline functions."""
    first_places: dict[str, str] = {}
    for path in paths:
        namespaces: list[str] = []
        for number, line in enumerate(path.read_text(encoding="utf-8").splitlines(), 1):
            if opened := NAMESPACE.match(line):
                namespaces.append(opened[1])
            elif line.startswith("}  // namespace"):
                del namespaces[-1:]
            elif (defined := TYPE.match(line)) and all(namespaces):
                name, place = "::".join([*namespaces, defined[1]]), f"{path}:{number}"
                if (first := first_places.setdefault(name, place)) != place:
                    yield f"{place}: {name} is also defined at {first}"


def main(root: Path) -> int:
    folders = [*(root / "src").iterdir(), root / "cli", root / "python"]
    found = [f"{folder}: not one of the layers" for folder in folders if folder.name not in RANKS]
    for folder in folders:
        if folder.name in RANKS:
            for path in sorted(folder.rglob("*.[ch]pp")):
                found += problems(path, folder.name)
    for path in sorted((root / "include").rglob("*.hpp")):
        found += problems(path, "include")
    sources = [path for folder in [*folders, root / "include"] for path in folder.rglob("*.[ch]pp")]
    found += shared_names(sorted(sources))
    for problem in found:
        print(problem)
    return 1 if found else 0


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]) if sys.argv[1:] else Path(__file__).resolve().parents[1]))
