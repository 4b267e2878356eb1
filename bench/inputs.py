"""The generated files that several suites share, by name."""

from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

import numpy as np

from bench import generate
from bench.generate import Baskets, quest, table
from bench.harness import Bench


def _wide() -> Iterator[Baskets]:
    """200 samples by 20,000 genes, of which groups tend to be active together."""
    random = np.random.default_rng(1)
    groups = random.random((200, 400)) < 0.2
    follows = groups[:, random.integers(400, size=20_000)] & (random.random((200, 20_000)) < 0.6)
    yield Baskets.from_pairs(*np.nonzero(follows | (random.random((200, 20_000)) < 0.03)))


def _few_huge() -> Iterator[Baskets]:
    """Small baskets, and after every 40,000 of them one with half of all 20,000 items."""
    random = np.random.default_rng(1)
    for position, block in enumerate(quest(200_000, items=20_000, size=6, patterns=20_000)):
        yield block
        if position % 2:
            items = np.flatnonzero(random.random(20_000) < 0.5)
            yield Baskets(np.array([0, len(items)]), items)


def _duplicated() -> Iterator[Baskets]:
    """A million rows, of which at most 2,000 differ."""
    random = np.random.default_rng(1)
    distinct = next(table(2000, columns=20))
    for _ in range(1_000_000 // generate.BLOCK):
        yield distinct.take(random.integers(2000, size=generate.BLOCK))


_FIMI: dict[str, Callable[[], Iterable[Baskets]]] = {
    "quest-10": lambda: quest(10, items=20, size=5, patterns=10),
    "quest-100": lambda: quest(100, items=50, size=5, patterns=30),
    "quest-1000": lambda: quest(1000, items=200, size=6, patterns=100),
    "quest-100k": lambda: quest(100_000, skew=0.5),
    "quest-1m": lambda: quest(1_000_000, size=6, skew=0.5),
    "quest-10m": lambda: quest(10_000_000, size=6, skew=0.5),
    "quest-100m": lambda: quest(100_000_000, size=6, skew=0.5),
    "table-5k": lambda: table(5000, columns=22),
    "million-items": lambda: quest(500_000, items=4_000_000, patterns=800_000, skew=0.5),
    "wide": _wide,
    "few-huge": _few_huge,
    "duplicated": _duplicated,
}


def _write_text_labels(path: Path) -> None:
    brands = ["Hillside", "Marché", "Golden", "Nordic", "Sunny", "Urban", "Farm", "Océan"]
    goods = ["oat-drink", "rye-bread", "tea", "olive-oil", "dark-chocolate", "soap", "rice"]
    labels = [f"{brands[i % 8]}-{goods[i % 7]}-{i}g" for i in range(20_000)]
    blocks = quest(500_000, items=len(labels), size=8, patterns=10_000, skew=0.7)
    generate.write(path, blocks, labels, separator=",")


def named_input(bench: Bench, name: str) -> Path | None:
    """With --data, its FIMI file of this name if it has one. Without, the generated file."""
    return bench.data(f"{name}.dat") if bench.data_folder else generated_input(bench, name)


def generated_input(bench: Bench, name: str) -> Path:
    if name == "text-labels":
        return bench.generated("text-labels.csv", _write_text_labels)
    return bench.generated(f"{name}.dat", lambda path: generate.write(path, _FIMI[name]()))
