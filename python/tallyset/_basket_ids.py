"""From a finding back to the baskets behind it."""

from collections.abc import Iterable
from typing import Any, Unpack

from tallyset._errors import UsageError
from tallyset._keywords import Options
from tallyset._options import Input, Label
from tallyset._source import working_on


def _literals(items: Iterable[Label], sign: str) -> list[str]:
    escaped = (str(item).strip().replace("\\", "\\\\").replace('"', '""') for item in items)
    return [f'{sign}"{label}"' for label in escaped]


def _formula_of(pattern: Any) -> str:
    if isinstance(pattern, str):
        return pattern
    if hasattr(pattern, "_asdict"):
        pattern = pattern._asdict()
    if not hasattr(pattern, "keys"):
        pattern = {"items": pattern}
    present = [name for name in ("items", "present", "if", "if_", "then") if name in pattern]
    absent = [name for name in ("absent", "if_not", "then_not") if name in pattern]
    if not present:
        raise UsageError("a row must have the column items, or if and then")
    return " & ".join(
        literal
        for names, sign in ((present, ""), (absent, "!"))
        for name in names
        for literal in _literals(pattern[name], sign)
    )


def basket_ids(source: Input, pattern: Any, **options: Unpack[Options]) -> list[Any]:
    """The ids of the baskets behind a formula, a set or a rule, in the data's order.

    Args:
        source: The data, or an index together with `data=`.
        pattern: A formula as text; a set as any collection of labels; or a row of `rules`,
            `dependence` or `table`, as iteration or a data frame gives it.

    Returns:
        Ids as in `Dataset.ids`.
    """
    formula = _formula_of(pattern)
    with working_on(source, locals()) as (opened, job):
        if formula or isinstance(pattern, str) or not opened._native.has_data():
            return opened._ids(opened._native.matching_baskets(formula, job))
        return opened._ids(list(range(opened._native.row_count())))
