"""Runs a command of the library, and wraps what it gives.

Each function here is the body of the one in `_commands.py` that has its name. `arguments` are that
function's parameters, with the shared ones under "options".
"""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any, NamedTuple, TypeAlias, TypeVar

from tallyset import _core
from tallyset._answers import Answer, Answers, Explanation, Table
from tallyset._errors import LimitError, UsageError, warn
from tallyset._input import Opened
from tallyset._job import Job
from tallyset._keywords import DATA_KEYWORDS
from tallyset._options import JobOptions, check_keywords
from tallyset._recommender import HitRates, Recommendations, Recommender
from tallyset._records import Records
from tallyset._results import (
    Bundles,
    Dependences,
    Itemsets,
    Report,
    Rules,
    Sizes,
)
from tallyset._source import Index, Source, layout_of, load_other, printable, working_on

Arguments: TypeAlias = Mapping[str, Any]
Result = TypeVar("Result", bound=Records)


class Outcome(NamedTuple):
    records: _core.Records
    facts: dict[str, Any]
    """What the command found out."""
    context: dict[str, Any]
    """What it said, its figures, and its source."""
    built: _core.Source | None

    def wrap(self, result: type[Result], **facts: Any) -> Result:
        return result(self.records, self.facts | self.context | facts)


@contextmanager
def _calling(name: str, arguments: Arguments) -> Iterator[tuple[_core.Call, Any, _core.Job]]:
    """Checks the keywords, and then reads the source and any other data that they give."""
    call = _core.Call(name, dict(arguments))
    if arguments["source"] is None and name == "sizes":
        check_keywords(arguments["options"], JobOptions.__optional_keys__, arguments)
        with Job(arguments["options"]) as job:
            yield call, None, job
        return
    with working_on(arguments["source"], arguments) as (source, job):
        call.supply("source", source._native)
        for keyword, option in DATA_KEYWORDS.items():
            if arguments.get(keyword) is not None:
                other = load_other(arguments[keyword], {}, job, source, layout_of(source))
                call.supply(option, other._native)
        yield call, source, job


def _run(name: str, arguments: Arguments, text: str = "") -> Outcome:
    with _calling(name, arguments) as (call, source, job):
        records, facts, said, built = call.run(text, job)
    for warning in said["warnings"]:
        warn(printable(warning))
    context = {"_found": said["found"], "hints": said["hints"], "stats": said["stats"]}
    return Outcome(records, facts, context | {"_source": source}, built)


def _batches(stream: _core.Stream, options: Arguments) -> Iterator[_core.Records]:
    while True:
        with Job(options) as job:
            batch = stream.next(job)
        if batch is None:
            return
        yield batch


def _listing(name: str, result: type[Records], arguments: Arguments, **batch_facts: Any) -> Any:
    """A command's records: whole, in batches, or only their number."""
    if arguments.get("batch_size") is None:
        outcome = _run(name, arguments)
        return outcome.facts["count"] if arguments.get("count") else outcome.wrap(result)
    if arguments.get("count"):
        raise UsageError("count=True lists nothing, so it takes no batch_size")
    with _calling(name, arguments) as (call, source, job):
        stream = call.batches(dict(arguments), job)
    facts = batch_facts | {"_source": source}
    return (result(batch, facts) for batch in _batches(stream, arguments["options"]))


def mine(arguments: Arguments) -> Any:
    kind = arguments["kind"] or ("closed" if arguments["by"] == "value" else "ndi")
    try:
        return _listing("mine", Itemsets, arguments, kind=kind)
    except LimitError as error:
        if not arguments["count"]:
            error.add_note("count=True counts the sets, and batch_size= lists them in parts")
        raise


def rules(arguments: Arguments) -> Any:
    return _listing("rules", Rules, arguments)


def bundles(arguments: Arguments) -> Any:
    return _listing("bundles", Bundles, arguments)


def dependence(arguments: Arguments) -> Any:
    return _listing("dependence", Dependences, arguments)


def index(arguments: Arguments) -> Index:
    # A store may replace a store that this call reads, unless that changes meanwhile.
    output, path, stamp = arguments["output"], b"", b""
    if output and arguments["kind"] == "baskets" and not isinstance(arguments["source"], Source):
        path = os.fsencode(os.path.expanduser(output))
        with Job({}) as job:
            stamp = b"" if b"\0" in path else _core.store_stamp(path, job)
    outcome = _run("index", arguments)
    assert outcome.built is not None
    built = Index(Opened(outcome.built, None, outcome.context["_source"]._paths))
    if stamp:
        with Job({}) as job:
            outcome.built.save(path, stamp, job)
    elif output is not None:
        built.save(output)
    return built


def query(arguments: Arguments) -> Answer | Answers:
    answers = _run("query", arguments).wrap(Answers)
    only_one = isinstance(arguments["formulas"], str) and arguments["file"] is None
    answer: Answer | Answers = answers[0] if only_one else answers
    return answer


def _about_a_set(name: str, arguments: Arguments) -> Outcome:
    items = arguments["items"]
    outcome = _run(name, {**arguments, "items": items[0] if len(items) == 1 else items})
    outcome.facts["items"] = tuple(outcome.facts["items"])
    return outcome


def table(arguments: Arguments) -> Table:
    return _about_a_set("table", arguments).wrap(Table)


def explain(arguments: Arguments) -> Explanation:
    outcome = _about_a_set("explain", arguments)
    intervals = {name: Answer(*outcome.facts[name]) for name in ("count", "bounds")}
    return outcome.wrap(Explanation, **intervals)


def sizes(arguments: Arguments) -> Sizes | list[list[int]]:
    outcome = _run("sizes", arguments)
    if arguments["triangle"] is None:
        parts = ("representations", "levels", "chances")
        return outcome.wrap(Sizes, **{part: Records(outcome.facts[part]) for part in parts})
    triangle: list[list[int]] = [[] for _ in range(arguments["triangle"] + 1)]
    for cell in outcome.wrap(Records):
        triangle[cell.size].append(int(cell.baskets))
    return triangle


def info(arguments: Arguments) -> dict[str, Any]:
    facts = _run("info", arguments).facts
    facts["most_frequent"] = {entry["item"]: entry["count"] for entry in facts["most_frequent"]}
    if facts.get("depth") == "all":
        facts["depth"] = None
    return facts


def recommend(arguments: Arguments) -> Recommendations | HitRates:
    baskets = arguments["baskets"]
    options = {**arguments, **arguments["options"]}
    for name in ("source", "baskets", "top", "options"):
        del options[name]
    names = set(JobOptions.__optional_keys__)
    if isinstance(baskets, str | os.PathLike):
        names |= {"separator", "encoding"}
    shared: Any = {name: options.get(name) for name in names}
    recommender = Recommender(arguments["source"], **options)
    job_options: Any = {name: options.get(name) for name in JobOptions.__optional_keys__}
    top = arguments["top"]
    checked = None if recommender._other is None else recommender.check(top=top, **job_options)
    if baskets is None and checked is not None:
        return checked
    suggestions = recommender.recommend(baskets, top=top, **shared)
    suggestions.checked = checked
    return suggestions


def report(arguments: Arguments) -> Report:
    source = arguments["source"]
    paths = source._paths if isinstance(source, Source) else source
    paths = paths if isinstance(paths, list | tuple) else [paths]
    is_path = os.PathLike if paths is source else str | os.PathLike
    name = ", ".join(os.path.basename(path) for path in paths if isinstance(path, is_path))
    # The page shows the call, but for what is data or concerns only this machine.
    given = {**arguments, **arguments["options"]}
    hidden = {"source", "data", "lookup", "options", "title", "output", *DATA_KEYWORDS}
    hidden |= JobOptions.__optional_keys__
    shown = [f"{key}={value!r}" for key, value in given.items() if key not in hidden and value]
    call = f"tallyset.report({', '.join([repr(name) if name else 'data', *shown])})"
    outcome = _run("report", {**arguments, "title": arguments["title"] or name}, call)
    page = Report(**outcome.facts, _source=outcome.context["_source"])
    if arguments["output"] is not None:
        page.save(arguments["output"])
    return page
