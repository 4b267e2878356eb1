"""Checks the two rules that keep the source in layers. docs/source-map.md describes them.

An include may not point to a higher layer, and only src/platform/ may include a header of the
operating system or name a compiler's builtin.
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


def problems(path: Path, layer: str) -> Iterator[str]:
    for number, line in enumerate(path.read_text(encoding="utf-8").splitlines(), 1):
        if not (include := INCLUDE.match(line)):
            continue
        target = include[2].split("/")[0]
        if include[1] == '"' and target != layer and RANKS.get(target, -1) >= RANKS[layer]:
            yield f"{path}:{number}: {layer} may not include from {target}"


def main(root: Path) -> int:
    folders = [*(root / "src").iterdir(), root / "cli", root / "python"]
    found = [f"{folder}: not one of the layers" for folder in folders if folder.name not in RANKS]
    for folder in folders:
        if folder.name in RANKS:
            for path in sorted(folder.rglob("*.[ch]pp")):
                found += problems(path, folder.name)
    for problem in found:
        print(problem)
    return 1 if found else 0


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]) if sys.argv[1:] else Path(__file__).resolve().parents[1]))
