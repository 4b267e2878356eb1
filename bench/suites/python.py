"""From baskets in memory to a result, beside pyfim, rusket and mlxtend where they are installed."""

import importlib
import importlib.util
import multiprocessing
import os
import sys
from collections.abc import Callable, Sized
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

from bench.checksum import Checksum
from bench.harness import Bench
from bench.inputs import named_input
from bench.results import Cell, format_cell


class Case(NamedTuple):
    data: str
    min_count: int
    with_mlxtend: bool = True
    """False where mlxtend would take minutes."""


PUBLIC = [
    Case("mushroom", 3000),
    Case("mushroom", 1000),
    Case("chess", 2000),
    Case("chess", 1500, with_mlxtend=False),
    Case("connect", 58000),
    Case("BMS-WebView-1", 60),
    Case("T10I4D100K", 500),
    Case("T10I4D100K", 20, with_mlxtend=False),
    Case("retail", 20, with_mlxtend=False),
]
GENERATED = [Case("quest-1000", 10), Case("table-5k", 700), Case("quest-100k", 500)]

# Above this, a one-hot frame has sparse columns.
MOST_DENSE_CELLS = 200_000_000

OWN = "tallyset"
FORMS = ("lists", "long", "one-hot", "shim")

# Both are keyed by the form of the input and the program.
Calls = dict[tuple[str, str], Callable[[], Sized]]
Results = dict[tuple[str, str], tuple[float, Checksum]]


def _one_hot(baskets: list[list[str]]) -> Any:
    import pandas as pd

    from tallyset.mlxtend import TransactionEncoder

    encoder = TransactionEncoder()
    matrix = encoder.fit_transform(baskets, sparse=True)
    if matrix.shape[0] * matrix.shape[1] > MOST_DENSE_CELLS:
        accessor: Any = pd.DataFrame.sparse
        return accessor.from_spmatrix(matrix, columns=encoder.columns_)
    return pd.DataFrame(matrix.toarray(), columns=encoder.columns_)


def _pyfim_routes(baskets: list[list[str]], long: Any, case: Case) -> Calls:
    """It takes only lists, and its result is a list too."""
    import numpy as np

    fim = importlib.import_module("fim")

    def from_long(miner: Callable[[Any], Sized]) -> Sized:
        # Several times quicker than pandas' groupby.
        rows = long.sort_values("id", kind="stable")
        items = rows["item"].to_numpy().tolist()
        cuts = [0, *(np.flatnonzero(np.diff(rows["id"])) + 1).tolist(), len(items)]
        return miner([items[start:end] for start, end in pairwise(cuts)])

    calls: Calls = {}
    for name in ("fpgrowth", "eclat"):
        miner = partial(getattr(fim, name), supp=-case.min_count, report="a")
        calls["lists", f"pyfim {name}"] = partial(miner, baskets)
        calls["long", f"pyfim {name}"] = partial(from_long, miner)
    return calls


def _rusket_routes(baskets: list[list[str]], long: Any, frame: Any, share: dict[str, Any]) -> Calls:
    """Its other miners, and its other ways from a long frame, were slower wherever tried."""
    rusket = importlib.import_module("rusket")

    def from_matrix(matrix: Any, names: list[str]) -> Any:
        return rusket.fpgrowth(matrix, column_names=names, **share)

    def from_lists() -> Any:
        # It mines a matrix sooner than the sparse frame that it makes.
        encoded = rusket.from_transactions(baskets)
        return from_matrix(encoded.sparse.to_coo().tocsr(), list(encoded.columns))

    return {
        ("lists", "rusket"): from_lists,
        ("long", "rusket"): lambda: from_matrix(*rusket.from_transactions_csr(long)),
        ("one-hot", "rusket"): partial(rusket.fpgrowth, frame, **share),
    }


def _calls(baskets: list[list[str]], case: Case) -> Calls:
    """The inputs are made outside the clock, and all that a program does with one is inside."""
    import pandas as pd

    import tallyset as ts
    import tallyset.mlxtend

    frame = _one_hot(baskets)
    long = pd.Series(baskets, name="item").explode().astype("str").rename_axis("id").reset_index()
    # Half a basket below the count, so that every program rounds up to it.
    share: dict[str, Any] = {
        "min_support": (case.min_count - 0.5) / len(baskets),
        "use_colnames": True,
    }

    def native(source: Any, **options: Any) -> Any:
        return ts.mine(source, kind="frequent", min_count=case.min_count, **options).to_pandas()

    calls: Calls = {
        ("lists", OWN): partial(native, baskets),
        ("long", OWN): partial(native, long, id="id", item="item"),
        ("one-hot", OWN): partial(native, frame),
        ("shim", OWN): partial(tallyset.mlxtend.fpgrowth, frame, **share),
    }
    if importlib.util.find_spec("fim"):
        calls |= _pyfim_routes(baskets, long, case)
    if importlib.util.find_spec("rusket"):
        calls |= _rusket_routes(baskets, long, frame, share)
    if case.with_mlxtend and importlib.util.find_spec("mlxtend"):
        miner = importlib.import_module("mlxtend.frequent_patterns").fpgrowth
        calls["shim", "mlxtend"] = partial(miner, frame, **share)
    return calls


def _checksum(result: Any, baskets: int) -> Checksum:
    """Of any program's result. pyfim leaves out the sets that are in every basket, so all do."""
    import numpy as np
    import pyarrow as pa

    if isinstance(result, list):
        sets, counts = [items for items, _ in result], np.array([count for _, count in result])
    else:
        sets = result["items" if "items" in result else "itemsets"]
        sets = list(map(tuple, sets)) if sets.dtype == object else sets
        counts = np.rint(result["support"].to_numpy() * baskets)
    lists = pa.array(sets).cast(pa.list_(pa.string()))
    items = lists.flatten().dictionary_encode()
    hashes = np.array([hash(label) for label in items.dictionary.to_pylist()]).view(np.uint64)
    sums = np.add.reduceat(hashes[items.indices.to_numpy()], lists.offsets.to_numpy()[:-1])
    terms = (sums ^ sums >> np.uint64(32)) * (2 * counts + 1).astype(np.uint64)
    return Checksum(int((counts < baskets).sum()), int(terms[counts < baskets].sum()))


def _measure(bench: Bench, path: Path, case: Case, threads: int) -> Results:
    baskets = [line.split() for line in path.read_text().splitlines() if line.strip()]
    results = {}
    for (form, program), call in _calls(baskets, case).items():
        if threads > 1 and program not in (OWN, "rusket"):
            continue
        answers: list[Checksum] = []

        def inspect(result: object, answers: list[Checksum] = answers) -> None:
            answers.append(_checksum(result, len(baskets)))

        timing = bench.time_call(call, inspect)
        seconds = bench.seconds(timing) if threads == 1 else timing.seconds
        results[form, program] = (1000 * seconds, answers[0])
    return results


def _use_cores(threads: int) -> None:
    """Every library sizes its threads by the affinity that it finds."""
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[-threads:])


def _row(bench: Bench, name: str, results: Results) -> dict[str, Cell]:
    expected = results["lists", OWN][1]
    for (form, program), (_, found) in results.items():
        bench.check(found == expected, f"{name}: {program} from {form}: {found}, not {expected}")
    row: dict[str, Cell] = {"case": name, "sets": expected.sets}
    for form in FORMS:
        times = {program: ms for (start, program), (ms, _) in results.items() if start == form}
        row[f"{form} ms"] = own = times.pop(OWN)
        if times:
            best = min(times, key=times.__getitem__)
            row[f"{form} peer"] = f"{best} {format_cell(times[best])}"
            row[f"{form} ratio"] = times[best] / own
    return row


def _imports(bench: Bench) -> None:
    table = bench.table("Importing", "A whole Python process, with compiled modules cached.")
    cache = {"PYTHONPYCACHEPREFIX": str(bench.scratch / "pycache"), "PYTHONDONTWRITEBYTECODE": ""}
    for module in ("sys", "tallyset", "fim", "rusket", "pandas"):
        if bench.wanted(code := f"import {module}") and importlib.util.find_spec(module):
            argv = [sys.executable, "-c", code]
            bench.time_command(argv, env=cache)
            table.add({"code": code, "ms": 1000 * bench.time_command(argv, env=cache).seconds})


def run(bench: Bench) -> None:
    cases = [
        (name, path, case)
        for case in (PUBLIC if bench.data_folder else GENERATED)
        if bench.wanted(name := f"{case.data} {case.min_count}")
        and (path := named_input(bench, case.data))
    ]
    for threads in sorted({1, bench.threads}):
        table = bench.table(
            f"Python, {threads} thread{'s' * (threads > 1)}",
            "All frequent sets of text labels, from lists, a long frame or a one-hot frame to the "
            "default pandas frame. Each peer starts from the same input, and the quickest is shown "
            "with its milliseconds. pyfim ends with a list, and rusket with Arrow lists. The shim "
            "is tallyset.mlxtend.fpgrowth, beside mlxtend's. Sets in every basket are not counted.",
        )
        spawn = multiprocessing.get_context("spawn")
        with ProcessPoolExecutor(1, spawn, _use_cores, (threads,)) as process:
            for name, path, case in cases:
                results = process.submit(_measure, bench, path, case, threads).result()
                table.add(_row(bench, name, results))
    _imports(bench)
