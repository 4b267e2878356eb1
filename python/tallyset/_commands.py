"""A function for each command.

python/generate.py writes this file from the library's tables of options.
"""

from collections.abc import Iterable, Iterator
from typing import Any, Literal, Unpack, overload

from tallyset import _keywords, _run
from tallyset._answers import Answer, Answers, Explanation, Table
from tallyset._keywords import Options
from tallyset._options import Depth, FilePath, Input, Labels, Share
from tallyset._recommender import HitRates, Recommendations
from tallyset._results import (
    Bundles,
    Dependences,
    Itemsets,
    Report,
    Rules,
    Sizes,
)
from tallyset._source import Index


class _BundlesOptions(_keywords.BundlesKeywords, Options, total=False):
    pass


@overload
def bundles(
    source: Input,
    *,
    count: Literal[True],
    **options: Unpack[_BundlesOptions],
) -> int: ...
@overload
def bundles(
    source: Input,
    **options: Unpack[_BundlesOptions],
) -> Bundles: ...
def bundles(
    source: Input,
    *,
    min_count: int | None = None,
    min_support: Share | None = None,
    count: bool = False,
    top: int | None = None,
    by: Literal["strength", "value"] | None = None,
    check: Input = None,
    with_: Labels | None = None,
    without: Labels | None = None,
    alpha: Share | None = None,
    chance: Literal["sizes", "independent"] | None = None,
    **options: Unpack[Options],
) -> Bundles | int:
    """List the groups of items that go together.

    Lists groups of items that belong together, best first. Every two items of a bundle meet more
    often than chance explains, and no item is in two bundles.

    count is the baskets with two or more of the items, and all is those with every one. pair_count
    is the baskets that two of them share on average, pair_expected is what chance would give, and
    pair_lift is their ratio.

    Args:
        source: Anything that `read` takes, a Dataset or an Index.
        min_count: The threshold as a number of baskets. An index defaults to its own.
        min_support: The threshold as a share of the baskets, such as 0.01 or 1%.
        count: Give only the number of findings.
        top: Only the first K.
        by: Rank by strength (the default), or by value, which needs value=.
        check: Other baskets to measure the result on again, laid out like the source, or an index
            of them. check_where= and check_share= keep back some of the source for that instead.
        with_: Only the bundle that holds this item.
        without: Remove this item from the data first.
        alpha: The chance of even one false pair. Default: 0.05.
        chance: What a finding must beat. sizes (the default) allows for large baskets holding more
            of everything. independent (the default for the table layout) does not.
        options: Those of `read`, and `data`.
    """
    result: Bundles | int = _run.bundles(locals())
    return result


class _DependenceOptions(_keywords.DependenceKeywords, Options, total=False):
    pass


@overload
def dependence(
    source: Input,
    *,
    count: Literal[True],
    **options: Unpack[_DependenceOptions],
) -> int: ...
@overload
def dependence(
    source: Input,
    **options: Unpack[_DependenceOptions],
) -> Dependences: ...
def dependence(
    source: Input,
    *,
    min_count: int | None = None,
    min_support: Share | None = None,
    count: bool = False,
    top: int | None = None,
    by: Literal["strength", "value"] | None = None,
    check: Input = None,
    test: Literal["chi2", "entropy"] | None = None,
    border: bool = False,
    direction: Literal["together", "apart", "both"] | None = None,
    sort: bool = False,
    min_size: int | None = None,
    max_size: int | None = None,
    with_: Labels | None = None,
    without: Labels | None = None,
    all: bool = False,
    chance: Literal["sizes", "independent"] | None = None,
    alpha: Share | None = None,
    correction: Literal["search", "none"] | None = None,
    df: float | None = None,
    min_dependence: Share | None = None,
    no_quota: bool = False,
    **options: Unpack[Options],
) -> Dependences | int:
    """Find the sets whose items depend on each other.

    Lists, strongest first, the sets whose items occur together more or less often than chance
    explains. By default only the minimal ones are listed, and the chance that even one is a fluke
    is at most 5%.

    Args:
        source: Anything that `read` takes, a Dataset or an Index.
        min_count: The threshold as a number of baskets. An index defaults to its own.
        min_support: The threshold as a share of the baskets, such as 0.01 or 1%.
        count: Give only the number of findings.
        top: Only the first K.
        by: Rank by strength (the default), or by value, which needs value=.
        check: Other baskets to measure the result on again, laid out like the source, or an index
            of them. check_where= and check_share= keep back some of the source for that instead.
        test: chi2 (the default) compares the whole table with independent items. entropy compares
            the count with the one that the set's subsets lead one to expect.
        border: Also test the infrequent sets whose subsets are all frequent, where substitutes and
            exclusions hide.
        direction: Only the sets that go together, or only those that keep apart. On data, apart
            implies border=. Default: both.
        sort: Rank by falling count in place of strength.
        min_size: Only sets of N or more items.
        max_size: Only sets of at most N items.
        with_: Only sets that hold this item.
        without: Remove this item from the data first.
        all: List every dependent set, and not only the minimal ones.
        chance: What a finding must beat. sizes (the default) allows for large baskets holding more
            of everything. independent (the default for the table layout) does not.
        alpha: The chance of even one false finding. Default: 0.05.
        correction: search (the default) corrects for the whole search and asks an exact test to
            agree. none compares each p with alpha, and so lists many sets by chance.
        df: Degrees of freedom. Default: 2^k - k - 1 for k items.
        min_dependence: The least gap between count and estimate, as a share of the baskets.
            Default: 0.001.
        no_quota: Do not prune by the support quota. The result is the same.
        options: Those of `read`, and `data`.
    """
    result: Dependences | int = _run.dependence(locals())
    return result


def explain(
    source: Input,
    *items: Labels,
    depth: Depth | None = None,
    **options: Unpack[Options],
) -> Explanation:
    """Show how its subsets bound the support of a set.

    No cell of a contingency table is negative, and each cell turns that into a bound on the set's
    support from those of its subsets. s(a, b) is a support and n the number of baskets. The tight
    rules give the best bounds; when those meet, the set is derivable.

    Args:
        source: Anything that `read` takes, a Dataset or an Index.
        items: The items of the set, one argument each.
        depth: Only the rules that negate at most L items. Default: all.
        options: Those of `read`, and `data`.
    """
    result: Explanation = _run.explain(locals())
    return result


def index(
    source: Input,
    *,
    min_count: int | None = None,
    min_support: Share | None = None,
    max_bytes: int | str | None = None,
    kind: Literal["ndi", "free", "closed", "maximal", "frequent", "baskets"] | None = None,
    depth: Depth | None = None,
    border: Literal["frequent", "infrequent", "generators", "all"] | None = None,
    max_size: int | None = None,
    without: Labels | None = None,
    top: int | None = None,
    min_size: int | None = None,
    with_: Labels | None = None,
    output: FilePath | None = None,
    **options: Unpack[Options],
) -> Index:
    """Store a lossless summary that answers without the data.

    An index holds a lossless summary of the frequent sets. The other commands take it in place of
    the data, at its threshold or above. It holds counts and no baskets, which is no promise of
    privacy. What is lossy is refused: kind="maximal", top=, with_=, min_size=, and
    border="infrequent" at depth 2 or more.

    kind="baskets" stores the baskets themselves, and takes no threshold. Every command treats that
    store as the data. To append, give the store with the new files, and name it in output= too.

    Args:
        source: Anything that `read` takes, a Dataset or an Index.
        min_count: The threshold as a number of baskets. An index defaults to its own.
        min_support: The threshold as a share of the baskets, such as 0.01 or 1%.
        max_bytes: In place of a threshold: take the lowest whose file fits, such as 500K or 20M.
        kind: ndi (non-derivable sets, the default), free, closed, frequent or baskets.
        depth: The deepest deduction rules to use: a number or 'all'. Default: all for ndi, and 1
            for free.
        border: With kind="free", the part of the border to add: frequent (the default), infrequent,
            generators or all.
        max_size: Be lossless up to N items, and give estimates beyond.
        without: Remove this item from the data first.
        top: Refused.
        min_size: Refused above 1.
        with_: Refused.
        output: A file to save the result to.
        options: Those of `read`, and `data`.
    """
    result: Index = _run.index(locals())
    return result


def info(
    source: Input,
    *,
    top: int | None = None,
    **options: Unpack[Options],
) -> dict[str, Any]:
    """Show what was read from data, or what an index stores.

    For data: the layout, the baskets and the items, to check how a file is read before mining it.
    For an index: also its kind, threshold and sets.

    The keys are the command's columns. most_frequent has the counts by label, and None means no
    limit or no border.

    Args:
        source: Anything that `read` takes, a Dataset or an Index.
        top: Show the K most frequent items. Default: 10.
        options: Those of `read`, and `data`.
    """
    result: dict[str, Any] = _run.info(locals())
    return result


class _MineOptions(_keywords.MineKeywords, Options, total=False):
    pass


@overload
def mine(
    source: Input,
    *,
    count: Literal[True],
    **options: Unpack[_MineOptions],
) -> int: ...
@overload
def mine(
    source: Input,
    *,
    batch_size: int,
    **options: Unpack[_MineOptions],
) -> Iterator[Itemsets]: ...
@overload
def mine(
    source: Input,
    **options: Unpack[_MineOptions],
) -> Itemsets: ...
def mine(
    source: Input,
    *,
    min_count: int | None = None,
    min_support: Share | None = None,
    kind: Literal["ndi", "free", "closed", "maximal", "frequent"] | None = None,
    depth: Depth | None = None,
    border: Literal["frequent", "infrequent", "generators", "all"] | None = None,
    top: int | None = None,
    min_size: int | None = None,
    max_size: int | None = None,
    with_: Labels | None = None,
    without: Labels | None = None,
    by: Literal["count", "value"] | None = None,
    sort: bool = False,
    count: bool = False,
    bounds: bool = False,
    cells: bool = False,
    batch_size: int | None = None,
    **options: Unpack[Options],
) -> Itemsets | int | Iterator[Itemsets]:
    """List the itemsets of one kind, with their counts.

    With no threshold, it lists the 50 commonest sets of two or more items. The default kind, the
    non-derivable itemsets, leaves out every set whose count follows from its subsets'.

    Args:
        source: Anything that `read` takes, a Dataset or an Index.
        min_count: The threshold as a number of baskets. An index defaults to its own.
        min_support: The threshold as a share of the baskets, such as 0.01 or 1%.
        kind: ndi (non-derivable, the default), free, closed, maximal or frequent.
        depth: The deepest deduction rules to use: a number or 'all'. Default: all for ndi; 1 for
            free, where 1 gives the generators and 2 the disjunction-free sets.
        border: With kind="free", add this part of the border: frequent, infrequent, generators or
            all.
        top: Only the K sets of highest count. Ties go to the smaller set, then label order.
        min_size: Only sets of N or more items. Default: 1; 0 adds the empty set.
        max_size: Only sets of at most N items.
        with_: Only sets that hold this item.
        without: Remove this item from the data first.
        by: Rank by count (the default) or by value, for which kind= defaults to closed.
        sort: List by falling count, then size and label order.
        count: Give only the number of sets, exact however large.
        bounds: Add the lower and upper bound that each set's subsets imply, at depth=.
        cells: Add each set's contingency table.
        batch_size: Returns an iterator of results of about this many rows each, so that the whole
            need not fit in memory.
        options: Those of `read`, and `data`.
    """
    result: Itemsets | int | Iterator[Itemsets] = _run.mine(locals())
    return result


class _QueryOptions(_keywords.QueryKeywords, Options, total=False):
    pass


@overload
def query(
    source: Input,
    formulas: str,
    **options: Unpack[_QueryOptions],
) -> Answer: ...
@overload
def query(
    source: Input,
    formulas: Iterable[str] = (),
    **options: Unpack[_QueryOptions],
) -> Answers: ...
def query(
    source: Input,
    formulas: Iterable[str] = (),
    *,
    file: FilePath | None = None,
    **options: Unpack[Options],
) -> Answers | Answer:
    """Count the baskets that satisfy Boolean formulas.

    A formula joins labels with & (AND), ^ (XOR) and | (OR), which bind in that order, with ! (NOT)
    and parentheses. A label may hold spaces, and goes in double quotes if it holds an operator.

    On an index, a formula is exact whenever its items together are frequent. Otherwise the answer
    is an estimate, with an interval that holds the true count.

    One formula gives an Answer. Several give Answers, and are counted on all threads.

    Args:
        source: Anything that `read` takes, a Dataset or an Index.
        formulas: Formulas to count.
        file: Count these formulas too, one a line; '-' is standard input.
        options: Those of `read`, and `data`.
    """
    result: Answers | Answer = _run.query(locals())
    return result


def recommend(
    source: Input,
    baskets: Input = None,
    *,
    top: int | None = 5,
    min_count: int | None = None,
    min_support: Share | None = None,
    min_confidence: Share | None = None,
    min_lift: float | None = None,
    then: Labels | None = None,
    max_size: int | None = None,
    without: Labels | None = None,
    prune: Literal["redundant", "insignificant", "covered", "derivable", "none"] | None = None,
    alpha: Share | None = None,
    chance: Literal["sizes", "independent"] | None = None,
    by: str | None = None,
    measures: str | Iterable[str] | None = None,
    then_any: Labels | None = None,
    without_any: Labels | None = None,
    check: Input = None,
    **options: Unpack[Options],
) -> Recommendations | HitRates:
    """Suggest items for baskets, each with the rule behind it.

    For each basket, lists the likeliest items that it does not hold, each with a rule as its
    reason. They are ranked by a score that weighs all the evidence in the basket, and a best-seller
    that needs no reason has nothing under 'if'. With a threshold, an index, by= or a filter for
    rules, each item's best rule ranks it instead.

    Without baskets=, it lists what goes with each single item. With check=, it then says instead
    how often it finds an item that is hidden in each of the other baskets.

    top=None gives every suggestion, and a check without baskets gives HitRates. A `Recommender` can
    be used again.

    Args:
        source: Anything that `read` takes, a Dataset or an Index.
        baskets: The baskets to complete, laid out like the data or a basket a line; '-' for
            standard input.
        top: Suggestions for each basket. Default: 5.
        min_count: The threshold as a number of baskets. An index defaults to its own.
        min_support: The threshold as a share of the baskets, such as 0.01 or 1%.
        min_confidence: How often a rule must be right, such as 0.8 or 80%. Default: 0.5 for rules,
            but no floor when any of several heads will do, nor for recommend.
        min_lift: How many times likelier than usual a rule must make its right side.
        then: Only rules with this item on the right.
        max_size: At most N items on both sides together.
        without: Remove this item from the data first.
        prune: Which rules to drop: redundant (no better than a shorter rule), insignificant (those
            too, and those with an item that could be chance), covered (those too, and those about
            baskets that better rules cover), derivable (follows from the counts of subsets) or
            none. Default: redundant, but covered for rules with no threshold.
        alpha: For tested rules, the accepted chance of even one false rule. Default: 0.05.
        chance: What a finding must beat. sizes (the default) allows for large baskets holding more
            of everything. independent (the default for the table layout) does not.
        by: Rank by score (the default on data with no threshold), or by each item's best rule: its
            confidence (the default otherwise), its lift or any of the measures=.
        measures: Columns to add, joined by commas: if_count, then_count, if_support, then_support,
            leverage, conviction, zhang, jaccard, certainty, kulczynski, chi2, fisher_p,
            fisher_two_sided, odds_ratio, mutual_information, or all.
        then_any: Suggest only items that match this label, or this pattern with *.
        without_any: Leave out the items that match this label, or this pattern with *.
        check: Other baskets to measure the result on again, laid out like the source, or an index
            of them. check_where= and check_share= keep back some of the source for that instead.
        options: Those of `read`, and `data`.
    """
    result: Recommendations | HitRates = _run.recommend(locals())
    return result


def report(
    source: Input,
    *,
    min_count: int | None = None,
    min_support: Share | None = None,
    min_confidence: Share | None = None,
    without: Labels | None = None,
    then_any: Labels | None = None,
    chance: Literal["sizes", "independent"] | None = None,
    check: Input = None,
    title: str | None = None,
    output: FilePath | None = None,
    **options: Unpack[Options],
) -> Report:
    """Write the findings as one HTML page to explore.

    Makes one page that opens in any browser and needs no network. It leads with the bundles of
    items that go together, what keeps apart and a few rules. Below those come lists to explore, and
    what was read. With value= it shows what each finding earns, and with check_where= or check=
    whether it held.

    Args:
        source: Anything that `read` takes, a Dataset or an Index.
        min_count: The threshold as a number of baskets. An index defaults to its own.
        min_support: The threshold as a share of the baskets, such as 0.01 or 1%.
        min_confidence: How often a rule must be right, such as 0.8 or 80%. Default: 0.5, or less if
            that leaves few rules.
        without: Remove this item from the data first.
        then_any: Make the page about what leads to this item, or to those that match a pattern with
            *.
        chance: What a finding must beat. sizes (the default) allows for large baskets holding more
            of everything. independent (the default for the table layout) does not.
        check: Other baskets to measure the result on again, laid out like the source, or an index
            of them. check_where= and check_share= keep back some of the source for that instead.
        title: The page's heading. Default: the file's name.
        output: A file to save the result to.
        options: Those of `read`, and `data`.
    """
    result: Report = _run.report(locals())
    return result


class _RulesOptions(_keywords.RulesKeywords, Options, total=False):
    pass


@overload
def rules(
    source: Input,
    *,
    count: Literal[True],
    **options: Unpack[_RulesOptions],
) -> int: ...
@overload
def rules(
    source: Input,
    *,
    batch_size: int,
    **options: Unpack[_RulesOptions],
) -> Iterator[Rules]: ...
@overload
def rules(
    source: Input,
    **options: Unpack[_RulesOptions],
) -> Rules: ...
def rules(
    source: Input,
    *,
    min_count: int | None = None,
    min_support: Share | None = None,
    min_confidence: Share | None = None,
    min_lift: float | None = None,
    then: Labels | None = None,
    max_size: int | None = None,
    without: Labels | None = None,
    prune: Literal["redundant", "insignificant", "covered", "derivable", "none"] | None = None,
    alpha: Share | None = None,
    chance: Literal["sizes", "independent"] | None = None,
    by: str | None = None,
    measures: str | Iterable[str] | None = None,
    if_: Labels | None = None,
    with_: Labels | None = None,
    if_any: Labels | None = None,
    then_any: Labels | None = None,
    without_any: Labels | None = None,
    max_then: int | None = None,
    min_size: int | None = None,
    negative: bool = False,
    max_negated: int | None = None,
    top: int | None = None,
    sort: bool = False,
    count: bool = False,
    check: Input = None,
    batch_size: int | None = None,
    **options: Unpack[Options],
) -> Rules | int | Iterator[Rules]:
    """List association rules: if these items, then that one.

    A rule says that baskets with the items under 'if' tend to hold those under 'then'. Its count is
    the baskets that hold both sides, its confidence is how often it is right, and its lift is how
    many times likelier than usual it makes 'then'.

    With no threshold, it lists few rules, ranked by chi-squared: those that beat chance and tell of
    baskets that no better rule covers. With a threshold, it lists every rule that is better than
    its shorter forms.

    Args:
        source: Anything that `read` takes, a Dataset or an Index.
        min_count: The threshold as a number of baskets. An index defaults to its own.
        min_support: The threshold as a share of the baskets, such as 0.01 or 1%.
        min_confidence: How often a rule must be right, such as 0.8 or 80%. Default: 0.5 for rules,
            but no floor when any of several heads will do, nor for recommend.
        min_lift: How many times likelier than usual a rule must make its right side.
        then: Only rules with this item on the right.
        max_size: At most N items on both sides together.
        without: Remove this item from the data first.
        prune: Which rules to drop: redundant (no better than a shorter rule), insignificant (those
            too, and those with an item that could be chance), covered (those too, and those about
            baskets that better rules cover), derivable (follows from the counts of subsets) or
            none. Default: redundant, but covered for rules with no threshold.
        alpha: For tested rules, the accepted chance of even one false rule. Default: 0.05.
        chance: What a finding must beat. sizes (the default) allows for large baskets holding more
            of everything. independent (the default for the table layout) does not.
        by: Rank by count, confidence, lift, any of the measures=, or value with value=. Default:
            chi2 with no threshold, and otherwise count.
        measures: Columns to add, joined by commas: if_count, then_count, if_support, then_support,
            leverage, conviction, zhang, jaccard, certainty, kulczynski, chi2, fisher_p,
            fisher_two_sided, odds_ratio, mutual_information, or all.
        if_: Only rules with this item on the left.
        with_: Only rules with this item on either side.
        if_any: Only items that match may be on the left. A * stands for any text.
        then_any: The same on the right, as in 'class=*'. top= is then for each head.
        without_any: Leave out the items that match.
        max_then: At most N items on the right. Default: 1.
        min_size: At least N items on both sides together.
        negative: Let the sides hold absent items too. Rules are then tested by default.
        max_negated: At most N absent items in a rule. Default: 1.
        top: Only the K best rules, best first.
        sort: List every rule, best first.
        count: Give only the number of rules.
        check: Other baskets to measure the result on again, laid out like the source, or an index
            of them. check_where= and check_share= keep back some of the source for that instead.
        batch_size: Returns an iterator of results of about this many rows each, so that the whole
            need not fit in memory.
        options: Those of `read`, and `data`.
    """
    result: Rules | int | Iterator[Rules] = _run.rules(locals())
    return result


class _SizesOptions(_keywords.SizesKeywords, Options, total=False):
    pass


@overload
def sizes(
    source: Input = None,
    *,
    triangle: int,
    **options: Unpack[_SizesOptions],
) -> list[list[int]]: ...
@overload
def sizes(
    source: Input = None,
    **options: Unpack[_SizesOptions],
) -> Sizes: ...
def sizes(
    source: Input = None,
    *,
    rows: int | None = None,
    min_count: int | None = None,
    min_support: Share | None = None,
    depth: Depth | None = None,
    independent: Share | None = None,
    bounds_only: bool = False,
    triangle: int | None = None,
    **options: Unpack[Options],
) -> Sizes | list[list[int]]:
    """Bound the size of sets, and compare the representations.

    A frequent l-free set of k items needs d_l(k) + c - 1 baskets, where d_l(k) = C(k,0) + ... +
    C(k,l). That bounds the sets of every representation built on them. Given a source, this also
    shows the sizes reached and how many sets each representation has.

    Args:
        source: Anything that `read` takes, a Dataset or an Index.
        rows: The number of baskets, in place of a source.
        min_count: The threshold as a number of baskets. An index defaults to its own.
        min_support: The threshold as a share of the baskets, such as 0.01 or 1%.
        depth: A number or 'all'. Default: each of 1, 2, 3 and all.
        independent: Every item's share in the chances. Default: those of the source's commonest
            items.
        bounds_only: Do not search the source.
        triangle: Give d_l(k) for k up to K instead, exactly.
        options: Those of `read`, and `data`.
    """
    result: Sizes | list[list[int]] = _run.sizes(locals())
    return result


def table(
    source: Input,
    *items: Labels,
    **options: Unpack[Options],
) -> Table:
    """Show the contingency table of a set, and its statistics.

    Counts the baskets for each way of having and lacking the items, beside the count that
    independent items would give. The maximum-entropy support is the count to expect of the whole
    set from those of its subsets. A cell that an index leaves open gets an estimate and an
    interval.

    Args:
        source: Anything that `read` takes, a Dataset or an Index.
        items: The items of the set, one argument each.
        options: Those of `read`, and `data`.
    """
    result: Table = _run.table(locals())
    return result
