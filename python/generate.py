"""Writes the package's signatures, types and docstrings from the library's tables of options.

Run it with the package installed after changing a table. A test fails while the files are stale.
"""

import textwrap
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from tallyset import _core

Row = dict[str, Any]
WIDTH = 100
NOTICE = "python/generate.py writes this file from the library's tables of options."

TYPES = {
    "flag": "bool",
    "whole": "int",
    "real": "float",
    "share": "Share",
    "text": "str",
    "label": "Label",
    "depth": "Depth",
    "bytes": "int | str",
    "path": "FilePath",
    "data": "Input",
}


@dataclass
class Shape:
    """What only Python knows of a command: its positional parameters and its results."""

    result: str
    positional: tuple[str, ...] = ("source: Input",)
    other_results: dict[str, str] = field(default_factory=dict)
    """The result that each of these parameters brings instead."""
    defaults: dict[str, str] = field(default_factory=dict)
    doc: str = ""


def listing(result: str) -> Shape:
    return Shape(result, other_results={"batch_size: int": f"Iterator[{result}]"})


SHAPES = {
    "bundles": Shape("Bundles"),
    "dependence": Shape("Dependences"),
    "explain": Shape("Explanation", ("source: Input", "*items: Labels")),
    "index": Shape("Index"),
    "info": Shape(
        "dict[str, Any]",
        doc="The keys are the command's columns. most_frequent has the counts by label, and None "
        "means no limit or no border.",
    ),
    "mine": listing("Itemsets"),
    "query": Shape(
        "Answers",
        ("source: Input", "formulas: Iterable[str] = ()"),
        {"formulas: str": "Answer"},
        doc="One formula gives an Answer. Several give Answers, and are counted on all threads.",
    ),
    "recommend": Shape(
        "Recommendations | HitRates",
        ("source: Input", "baskets: Input = None"),
        defaults={"top": "5"},
        doc="top=None gives every suggestion, and a check without baskets gives HitRates. A "
        "`Recommender` can be used again.",
    ),
    "report": Shape("Report"),
    "rules": listing("Rules"),
    "sizes": Shape("Sizes", ("source: Input = None",), {"triangle: int": "list[list[int]]"}),
    "table": Shape("Table", ("source: Input", "*items: Labels")),
}

PYTHON_ONLY = {
    "batch_size": (
        "whole",
        "Returns an iterator of results of about this many rows each, so that the whole need not "
        "fit in memory.",
    ),
    "output": ("path", "A file to save the result to."),
}
PYTHON_READ_OPTIONS = [
    {"keyword": keyword, "type": "label", "repeatable": True, "help": text}
    for keyword, text in {
        "labels": "The names of a matrix's columns. The default is their positions.",
        "sheet": "A workbook's sheet, by name or from 0, or a list of them. The default is the "
        "only one that has data.",
    }.items()
]

# Spark's own parameters, which go before and after a command's, each with its help.
SPARK_INPUT = {
    "items_col: str": 'A column of arrays; the default is "items". Null arrays are dropped.',
    "id: str | Sequence[str]": "In place of items_col, the columns that identify a basket.",
    "item: str": "The column of items, with id=.",
    "weight: str": "A column that says how many times each basket counts.",
}
SPARK_GROUPS = {
    "by: str | Sequence[str]": "Columns whose groups are each mined on their own, and which then "
    "lead the result. min_support is a share of the group, which must fit in an executor's memory."
}
SPARK_JOB = {
    'route: Route = "auto"': '"distributed" counts on the executors, "local" brings the baskets to '
    'the driver, and "auto" does that for up to ten million baskets and items together.',
    "partitions: int": "Spreads the baskets over so many partitions first.",
    "quiet: bool = False": "Does not print the route to standard error.",
}
# For each of Spark's commands: its result, its summary, its first parameters, and the options that
# have no meaning there.
SPARK = {
    "mine": (
        "DataFrame",
        "Lists itemsets, in the columns items, count and support.",
        SPARK_INPUT | SPARK_GROUPS,
        {"by", "cells", "count", "sort", "batch_size"},
    ),
    "index": (
        "Index",
        "Builds the index that `tallyset.index` would from the same baskets, byte for byte.",
        SPARK_INPUT,
        {"top", "min_size", "with_"},
    ),
}


def name_of(parameter: str) -> str:
    return parameter.partition(":")[0].lstrip("*")


def type_of(row: Row) -> str:
    name = TYPES[row["type"]]
    if row.get("choices"):
        name = "Literal[" + ", ".join(f'"{word}"' for word in row["choices"].split()) + "]"
    if row.get("repeatable"):
        name = "Labels" if name == "Label" else f"{name} | Iterable[{name}]"
    return name if row["type"] in ("flag", "data") else f"{name} | None"


def wrapped(text: str, first: int, rest: int) -> str:
    indents: Any = {"initial_indent": " " * first, "subsequent_indent": " " * rest}
    return textwrap.fill(text.replace("\\", "\\\\"), WIDTH, break_on_hyphens=False, **indents)


def entries(rows: list[Row], indent: int) -> list[str]:
    return [wrapped(f"{row['keyword']}: {row['help']}", indent, indent + 4) for row in rows]


def typed_dict(name: str, doc: list[str], rows: list[Row]) -> str:
    docstring = "\n".join(doc) + ("\n    " if len(doc) > 1 else "")
    fields = "".join(f"\n    {row['keyword']}: {type_of(row)}" for row in rows)
    return f'class {name}(TypedDict, total=False):\n    """{docstring}"""\n{fields}'.rstrip()


def signature(name: str, parameters: list[str], result: str) -> str:
    return f"def {name}(\n" + "".join(f"    {one},\n" for one in parameters) + f") -> {result}:"


class Command:
    def __init__(self, described: Row, shared: set[str]) -> None:
        self.described = described
        self.name: str = described["name"]
        self.shape = SHAPES[self.name]
        self.rows = [row for row in described["options"] if row["keyword"] not in shared]
        self.others = dict(self.shape.other_results)
        if any(row["keyword"] == "count" for row in self.rows):
            self.others = {"count: Literal[True]": "int"} | self.others
        extra = [*map(name_of, self.others), "output" if described["writes_file"] else ""]
        self.rows += [
            {"keyword": keyword, "type": kind, "help": text}
            for keyword, (kind, text) in PYTHON_ONLY.items()
            if keyword in extra
        ]
        self.positional = [*map(name_of, self.shape.positional)]
        self.keywords = [row for row in self.rows if row["keyword"] not in self.positional]

    def keyword_types(self) -> str:
        apart = {*map(name_of, self.others), "output", *self.shape.defaults}
        rows = [row for row in self.keywords if row["keyword"] not in apart]
        return typed_dict(f"{self.name.title()}Keywords", [f"Those of `{self.name}`."], rows)

    def overloads(self) -> str:
        if not self.others:
            return ""
        options = f"_{self.name.title()}Options"
        text = f"class {options}(_keywords.{self.name.title()}Keywords, Options, total=False):\n"
        text += "    pass\n\n\n"
        for parameter, result in [*self.others.items(), ("", self.shape.result)]:
            name = name_of(parameter)
            first = [parameter if name_of(one) == name else one for one in self.shape.positional]
            first += ["*", parameter] if name and name not in self.positional else []
            line = signature(self.name, [*first, f"**options: Unpack[{options}]"], result)
            text += f"@overload\n{line} ...\n"
        return text

    def function(self) -> str:
        parameters = list(self.shape.positional)
        if self.keywords and not parameters[-1].startswith("*"):
            parameters.append("*")
        for row in self.keywords:
            default = self.shape.defaults.get(row["keyword"], row["type"] == "flag" and "False")
            parameters.append(f"{row['keyword']}: {type_of(row)} = {default or None}")
        result = " | ".join([self.shape.result, *self.others.values()])
        source = {"keyword": "source", "help": "Anything that `read` takes, a Dataset or an Index."}
        options = {"keyword": "options", "help": "Those of `read`, and `data`."}
        paragraphs = filter(None, [*self.described["paragraphs"], self.shape.doc])
        lines = [
            signature(self.name, [*parameters, "**options: Unpack[Options]"], result),
            f'    """{self.described["summary"]}\n',
            *(wrapped(text, 4, 4) + "\n" for text in paragraphs),
            "    Args:",
            *entries([source, *self.rows[1:], options], 8),
            '    """',
            f"    result: {result} = _run.{self.name}(locals())",
            "    return result",
        ]
        return self.overloads() + "\n".join(lines)


def keywords_module(commands: list[Command], reading: list[Row]) -> str:
    for_files = "".join(f'    "{row["keyword"]}",\n' for row in reading if row["files_only"])
    data = {
        row["keyword"]: row["id"]
        for command in commands
        for row in command.keywords
        if row["type"] == "data"
    }
    head = f'''"""The types of the commands' keywords.\n\n{NOTICE}\n"""

from collections.abc import Iterable
from typing import Literal, TypedDict

from tallyset._options import Depth, FilePath, Input, JobOptions, Label, Labels, Share

# The read options that apply only to files of text.
FILE_OPTIONS = (\n{for_files})
# The keywords that take other data than the source, with their ids.
DATA_KEYWORDS: dict[str, str] = {str(data).replace("'", '"')}'''
    shared = '''class InputOptions(ReadOptions, JobOptions, total=False):
    """The options for reading and for the job."""


class Options(InputOptions, total=False):
    """What every command takes.

    data: with an index as the source, the data that it was built from, which settles what the
        index only bounds.
    """

    data: Input'''
    reading = [row | {"type": "data"} if row["keyword"] == "lookup" else row for row in reading]
    rows = [*reading, *PYTHON_READ_OPTIONS]
    read = typed_dict("ReadOptions", ["How data is read.\n", *entries(rows, 4)], rows)
    types = [command.keyword_types() for command in commands if command.keywords]
    return "\n\n\n".join([head, read, shared, *types]) + "\n"


def commands_module(commands: list[Command]) -> str:
    results = {shape.result for shape in SHAPES.values()} - {"Index", "dict[str, Any]"}
    results.remove(SHAPES["recommend"].result)
    answers = ["Answer", "Answers", "Explanation", "Table"]
    names = "".join(f"    {name},\n" for name in sorted(results.difference(answers)))
    head = f'''"""A function for each command.\n\n{NOTICE}\n"""

from collections.abc import Iterable, Iterator
from typing import Any, Literal, Unpack, overload

from tallyset import _keywords, _run
from tallyset._answers import {", ".join(answers)}
from tallyset._keywords import Options
from tallyset._options import Depth, FilePath, Input, Labels, Share
from tallyset._recommender import HitRates, Recommendations
from tallyset._results import (\n{names})
from tallyset._source import Index'''
    return "\n\n\n".join([head, *(command.function() for command in commands)]) + "\n"


def spark_function(command: Command) -> str:
    result, summary, first, left_out = SPARK[command.name]
    shared = {
        f"{row['keyword']}: {type_of(row)} = {False if row['type'] == 'flag' else None}": row[
            "help"
        ]
        for row in command.keywords
        if row["keyword"] not in left_out
    }
    helps = first | shared | SPARK_JOB
    parameters = [one if "=" in one else f"{one} | None = None" for one in helps]
    rows = [{"keyword": name_of(one), "help": text} for one, text in helps.items()]
    lines = [
        signature(command.name, ["frame: DataFrame", "*", *parameters], result),
        f'    """{summary}\n',
        "    Args:",
        *entries(
            [{"keyword": "frame", "help": "The baskets, or their items a row each."}, *rows], 8
        ),
        '    """',
        f"    return _run.{command.name}(**locals())",
    ]
    return "\n".join(lines)


def spark_module(commands: list[Command]) -> str:
    head = f'''"""The commands for a Spark DataFrame.\n\n{NOTICE}\n"""

from collections.abc import Sequence
from typing import Literal

from pyspark.sql import DataFrame

from tallyset import Index
from tallyset._options import Depth, FilePath, Labels, Share
from tallyset.spark import _run
from tallyset.spark._cluster import Route'''
    functions = [spark_function(command) for command in commands if command.name in SPARK]
    return "\n\n\n".join([head, *functions]) + "\n"


def generated() -> dict[str, str]:
    """The text of each generated module, by its file's name."""
    reading = _core.describe_read_options()
    shared = {"data", *(row["keyword"] for row in reading)}
    commands = [Command(described, shared) for described in _core.describe_commands()]
    return {
        "_keywords.py": keywords_module(commands, reading),
        "_commands.py": commands_module(commands),
        "spark/_commands.py": spark_module(commands),
    }


if __name__ == "__main__":
    for file_name, content in generated().items():
        (Path(__file__).parent / "tallyset" / file_name).write_text(content, encoding="utf-8")
