"""Data and indexes, and how a command gets at them."""

import functools
import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, Unpack, overload

from tallyset import _core
from tallyset._errors import UsageError, warn
from tallyset._input import Opened, Reader, Reuse
from tallyset._job import Job
from tallyset._keywords import InputOptions, Options, ReadOptions
from tallyset._options import FilePath, Input, JobOptions, Label, check_keywords

if TYPE_CHECKING:
    from tallyset._answers import Answer, Answers


class Source:
    """What Dataset and Index share. Both are immutable and safe to use from several threads."""

    def __init__(self, opened: Opened) -> None:
        self._native, self._row_names, self._paths = opened

    @property
    def baskets(self) -> int:
        """The number of baskets."""
        return self._native.basket_count()

    def item_counts(self) -> dict[Label, int]:
        """Every item's own count, from the most frequent down."""
        return self._native.item_counts(self._native.item_count())

    @overload
    def query(self, formulas: str, **options: Unpack[Options]) -> "Answer": ...  # type: ignore[overload-overlap]
    @overload
    def query(self, formulas: Iterable[str], **options: Unpack[Options]) -> "Answers": ...
    def query(self, formulas: Iterable[str], **options: Unpack[Options]) -> "Answer | Answers":
        """Counts the baskets that satisfy a formula, or each of several. See `tallyset.query`."""
        from tallyset._commands import query

        return query(self, formulas, **options)

    def _ids(self, baskets: list[int]) -> list[Any]:
        """What the input called the baskets at these positions."""
        if self._native.comes_from_store():
            raise UsageError("a basket store keeps no ids and no order of rows; give the data")
        columns = self._native.id_columns(baskets)
        if columns:
            return columns[0] if len(columns) == 1 else list(zip(*columns, strict=True))
        rows = self._native.first_rows(baskets)
        if self._row_names is None:
            return rows
        if isinstance(self._row_names, list):
            return [self._row_names[row] for row in rows]
        return list(self._row_names.take(rows))

    def _output_path(self, path: FilePath) -> bytes:
        """`path` for the native code, unless writing there would destroy the data."""
        name = os.path.expanduser(path)
        if not name or "\0" in name:
            raise UsageError(f"cannot write to {name!r}")
        if os.path.exists(name):
            for read in filter(os.path.exists, self._paths):
                if os.path.samefile(name, read):
                    raise UsageError(f"writing {name!r} would overwrite the input")
        return os.fsencode(name)


class Dataset(Source):
    """Baskets in memory. `tallyset.read` makes one, to use in any number of calls."""

    def __len__(self) -> int:
        return self.baskets

    def __repr__(self) -> str:
        return f"<Dataset: {printable(self._native.describe_reading())}>"

    @property
    def ids(self) -> list[Any]:
        """Each basket's id: its values in the `id` columns, its pandas index label, its key in a
        dict, or else its row counted from 0."""
        return self._ids(list(range(self._native.row_count())))


class Index(Source):
    """A lossless summary of the frequent sets, which answers without the data. It pickles.

    With `kind="baskets"` it stores the baskets themselves, and serves wherever data does.
    `tallyset.index` builds one and `tallyset.open` opens one.
    """

    @functools.cached_property
    def _facts(self) -> dict[str, Any]:
        from tallyset._commands import info

        return info(self, top=0)

    @property
    def kind(self) -> str:
        """The representation that it stores, or "baskets"."""
        return str(self._facts["kind"])

    @property
    def min_count(self) -> int:
        """The threshold that it was built at. A basket store has none, and gives 0."""
        return int(self._facts.get("min_count", 0))

    def __len__(self) -> int:
        """The number of stored sets, or of distinct baskets in a store."""
        return int(self._facts["distinct_baskets" if self.kind == "baskets" else "sets"])

    def __repr__(self) -> str:
        stored = f"{self.kind} sets at min count {self.min_count}"
        return (
            f"<Index: {len(self):,} {'distinct baskets' if self.kind == 'baskets' else stored}, "
            f"{self.baskets:,} baskets, {self._facts['file_size']:,} bytes>"
        )

    def save(self, path: FilePath) -> None:
        """Writes the file. A failure leaves what was at `path` intact."""
        with Job({}) as job:
            self._native.save(self._output_path(path), b"", job)

    def to_bytes(self) -> bytes:
        """The content of the file."""
        return self._native.index_bytes()

    @staticmethod
    def from_bytes(content: bytes) -> "Index":
        """The index whose file has this content."""
        with Job({}) as job:
            return Index(Opened(_core.index_from_bytes(content, job)))

    def __reduce__(self) -> tuple[Any, ...]:
        return Index.from_bytes, (self.to_bytes(),)


def printable(text: str) -> str:
    """Users' text for a terminal."""
    return "".join(letter if letter.isprintable() else repr(letter)[1:-1] for letter in text)


def _read_options(options: Mapping[str, Any]) -> dict[str, Any]:
    return {
        name: value
        for name, value in options.items()
        if name in ReadOptions.__optional_keys__ and value is not None and value is not False
    }


def load(
    source: Input,
    options: Mapping[str, Any],
    job: _core.Job,
    like: Source | None = None,
    reuse: Reuse = "same data",
) -> Source:
    """`source` as a Dataset or an Index, reading it if need be."""
    given = _read_options(options)
    if isinstance(source, Source):
        if given:
            raise UsageError(
                f"{next(iter(given))}= is for reading data, and this {type(source).__name__} has "
                "been read already"
            )
        return source
    opened = Reader(given, None if like is None else like._native, job, reuse).open(source)
    if opened.native.is_index():
        return Index(opened)
    for doubt in opened.native.warnings():
        warn(printable(doubt))
    return Dataset(opened)


def layout_of(source: Source) -> str | None:
    """How the source was read. An index has that among its settings instead."""
    return str(source._native.layout()) if source._native.has_data() else None


def load_other(
    source: Input, options: Mapping[str, Any], job: _core.Job, like: Source, layout: str | None
) -> Source:
    """Other baskets, which are read as `like` was."""
    if isinstance(source, str | os.PathLike) and not options.keys() & {"layout", "id", "item"}:
        # A few lines alone often leave their layout in doubt.
        options = {**options, "layout": layout}
    return load(source, options, job, like, "other data")


@contextmanager
def working_on(source: Input, arguments: Mapping[str, Any]) -> Iterator[tuple[Source, _core.Job]]:
    """Starts a command, whose own keywords and `options` are in `arguments`."""
    options = arguments["options"]
    check_keywords(options, Options.__optional_keys__, arguments)
    for name in ("check_where", "check_share"):
        if options.get(name) is not None and "check" not in arguments:
            raise UsageError(f"{name}= is for rules, bundles, dependence, recommend and report")
    with Job(options) as job:
        if options.get("data") is not None:
            index = load(source, {}, job)
            data = load(options["data"], options, job, like=index)
            both = index._native.with_data(data._native, job)
            yield Source(Opened(both, data._row_names, data._paths)), job
        elif isinstance(source, Source) and _read_options(options).keys() == {"check_share"}:
            divided = source._native.keep_back(_read_options(options), job)
            yield Source(Opened(divided, None, source._paths)), job
        else:
            yield load(source, options, job), job


def read(source: Input, *, like: Source | None = None, **options: Unpack[InputOptions]) -> Dataset:
    """Reads baskets once, for use in any number of calls. Every command also takes these options.

    Args:
        source: One of:
            a path, a list of Path objects, an open file or bytes, in any format that the command
            reads, or Parquet;
            an iterable of baskets, each an iterable of str or int, or a dict of them by id;
            a pandas or Polars frame, any Arrow stream, or a dict of columns;
            a NumPy array or a SciPy sparse matrix.
        like: A Dataset or an Index whose columns and numeric ranges new rows should be read with.
        options: Those that `ReadOptions` and `JobOptions` describe.
    """
    check_keywords(options, InputOptions.__optional_keys__)
    with Job(options) as job:
        data = load(source, options, job, like)
    if isinstance(data, Index) and data._native.has_data():
        return Dataset(Opened(data._native, None, data._paths))
    if not isinstance(data, Dataset):
        raise UsageError("this is an index, not data; use tallyset.open")
    return data


def open(path: FilePath, **options: Unpack[JobOptions]) -> Index:
    """Opens an index that `Index.save` or the command wrote."""
    check_keywords(options, JobOptions.__optional_keys__)
    with Job(options) as job:
        return Index(Opened(_core.open_index(os.fsencode(os.path.expanduser(path)), job)))
