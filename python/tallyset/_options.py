"""The types of keywords, and the keywords that no table of the library holds."""

import os
from collections.abc import Callable, Collection, Iterable
from typing import Any, Literal, TypeAlias, TypedDict

Label: TypeAlias = str | int
Labels: TypeAlias = Label | Iterable[Label]
Share: TypeAlias = float | str
"""A fraction such as 0.01, or text such as "1%"."""
FilePath: TypeAlias = str | os.PathLike[str]
Input: TypeAlias = Any
"""A path, baskets, a data frame, a matrix, a Dataset or an Index. See `tallyset.read`."""

Kind: TypeAlias = Literal["ndi", "free", "closed", "maximal", "frequent"]
Border: TypeAlias = Literal["frequent", "infrequent", "generators", "all"]
Depth: TypeAlias = int | Literal["all"]


class JobOptions(TypedDict, total=False):
    """What a call may use.

    threads: the default is every usable core.
    memory_limit: bytes, or text such as "4G". The default follows free memory and the cgroup.
    progress: True, False, or a function of the phase and the share of it that is done (None
        when unknown). By default a long job shows a line in terminals and notebooks.
    """

    threads: int | None
    memory_limit: int | str | None
    progress: bool | Callable[[str, float | None], object] | None


def check_keywords(given: Iterable[str], known: Collection[str], own: Iterable[str] = ()) -> None:
    """Raises the TypeError that `**options` would otherwise swallow."""
    for name in given:
        if name not in known:
            import difflib

            near = difflib.get_close_matches(name, [*own, *known], n=1)
            hint = f"; did you mean {near[0]!r}?" if near else ""
            raise TypeError(f"unexpected keyword argument {name!r}{hint}")
