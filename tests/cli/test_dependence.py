"""`dependence`, against brute force, on independent items and on planted effects."""

import itertools
import math

import numpy as np
import pytest
from scipy import optimize, stats

INDEPENDENT = ("--chance", "independent")


def write_matrix(tallyset, matrix):
    """A basket for each row, with the numbers of its true columns."""
    lines = (str(np.flatnonzero(row).tolist()) + "\n" for row in matrix)
    return tallyset.write("matrix.jsonl", "".join(lines))


def found(tallyset, *arguments):
    records = tallyset.records("dependence", *arguments)
    return {tuple(map(int, record["items"])): record for record in records}


def tangled(seed):
    """Six items, with a noisy copy, a noisy parity and sometimes an item in every basket."""
    generator = np.random.default_rng(seed)
    matrix = generator.random((90, 6)) < generator.uniform(0.15, 0.8, 6)
    matrix[:45, 1] = matrix[:45, 0]
    matrix[30:, 4] = matrix[30:, 2] ^ matrix[30:, 3]
    matrix[:, 5] |= seed % 3 == 0
    return matrix


def candidates(matrix, count, border):
    """By rising size."""

    def frequent(items):
        return matrix[:, items].all(axis=1).sum() >= count

    for size in range(2, matrix.shape[1] + 1):
        for items in itertools.combinations(range(matrix.shape[1]), size):
            subsets = itertools.combinations(items, size - 1)
            if frequent(items) or (border and all(map(frequent, subsets))):
                yield items


def measure(matrix, items):
    rows = matrix[:, items]
    patterns = np.array(list(itertools.product([True, False], repeat=len(items))))
    cells = (rows[:, None] == patterns).all(axis=2).sum(axis=0)
    expected = len(rows) * np.where(patterns, rows.mean(0), 1 - rows.mean(0)).prod(axis=1)
    parts = (cells - expected) ** 2 / np.where(expected > 0, expected, np.inf)
    signs = (-1) ** (~patterns).sum(axis=1)
    low, high = -cells[signs > 0].min(), cells[signs < 0].min()
    shift = 0
    if low < high:
        shift = optimize.brentq(
            lambda t: signs @ np.log(cells + signs * t), low + 1e-12, high - 1e-12
        )
    return {
        "count": cells[0],
        "expected": expected[0],
        "chi2": parts.sum(),
        "estimate": cells[0] + shift,
        "dependence": -shift / len(rows),
    }, parts.max()


def assert_equal_to_brute_force(records, matrix, wanted, degrees=None):
    assert set(records) == set(wanted)
    for items, record in records.items():
        values, largest_part = measure(matrix, items)
        assert {name: record[name] for name in values} == pytest.approx(values, abs=1e-8)
        usual = 2 ** len(items) - len(items) - 1
        assert record["p"] == pytest.approx(stats.chi2.sf(values["chi2"], degrees or usual))
        present = matrix[:, list(map(int, record["cell_present"]))].all(axis=1)
        absent = ~matrix[:, list(map(int, record["cell_absent"]))].any(axis=1)
        assert record["cell_count"] == (present & absent).sum()
        gap = record["cell_count"] - record["cell_expected"]
        assert gap**2 == pytest.approx(largest_part * record["cell_expected"], abs=1e-8)


@pytest.mark.parametrize("seed", range(8))
def test_plain_chi2_equals_brute_force(tallyset, seed):
    matrix = tangled(seed)
    count, border, degrees = 2 + 2 * seed, seed % 2, 1 if seed < 4 else None
    options = [write_matrix(tallyset, matrix), "-c", count, "--correction", "none"]
    options += ["--border"] * border + (["--df", degrees] if degrees else [])
    dependent = [
        items
        for items in candidates(matrix, count, border)
        if stats.chi2.sf(
            measure(matrix, items)[0]["chi2"], degrees or 2 ** len(items) - len(items) - 1
        )
        <= 0.05
    ]
    minimal = [items for items in dependent if not any(set(s) < set(items) for s in dependent)]
    assert minimal
    assert_equal_to_brute_force(found(tallyset, *options), matrix, minimal, degrees)
    assert_equal_to_brute_force(found(tallyset, *options, "--all"), matrix, dependent, degrees)


@pytest.mark.parametrize("seed", range(8))
def test_entropy_equals_brute_force_with_and_without_the_quota(tallyset, seed):
    matrix = tangled(seed)
    count, border, least = 1 + 2 * seed, seed % 2, [0, 0.0013, 0.0211, 0.0507][seed // 2]
    options = [write_matrix(tallyset, matrix), "-c", count, *["--border"] * border]
    options += ["--test", "entropy", "--min-dependence", least]
    wanted = [
        items
        for items in candidates(matrix, count, border)
        if abs(measure(matrix, items)[0]["dependence"]) >= least
    ]
    assert wanted
    assert_equal_to_brute_force(found(tallyset, *options), matrix, wanted)
    assert (
        tallyset("dependence", *options).out == tallyset("dependence", *options, "--no-quota").out
    )


def test_stats_show_what_the_quota_saved(tallyset):
    data = write_matrix(tallyset, np.random.default_rng(1).random((400, 10)) < 0.5)

    def tested_and_pruned(*options):
        job = ("dependence", data, "-c", 2, "--test", "entropy", "--min-dependence", 0.1)
        lines = [line.split() for line in tallyset(*job, "--stats", *options).err.splitlines()]
        levels = [[*map(int, line)] for line in lines if all(map(str.isdigit, line))]
        return sum(level[2] for level in levels), sum(level[4] for level in levels)

    tested, pruned = tested_and_pruned()
    assert pruned > 0
    assert tested < tested_and_pruned("--no-quota")[0]


def test_a_dependence_equal_to_the_threshold_is_listed(tallyset):
    data = tallyset.baskets("xy " * 8 + "x x y y " + "- " * 8)
    options = (data, "-c", 1, "--test", "entropy", "--min-dependence")
    assert len(tallyset.records("dependence", *options, 0.15)) == 1
    assert not tallyset.records("dependence", *options, 0.150001)
    (pair,) = tallyset.records("dependence", data, "-c", 1, *INDEPENDENT)
    assert (pair["chi2"], pair["p"], pair["p_corrected"]) == pytest.approx(
        (7.2, 0.00729036, 0.0230141), rel=1e-5
    )


def test_the_border_shows_an_exclusion_of_three(tallyset):
    data = tallyset.baskets("- ab ac bc " * 100)
    assert not tallyset.records("dependence", data, "-c", 10, *INDEPENDENT)
    (record,) = tallyset.records("dependence", data, "-c", 10, "--border", *INDEPENDENT)
    assert (record["items"], record["count"], record["expected"]) == (["a", "b", "c"], 0, 50)


@pytest.mark.parametrize(
    ("baskets", "items", "share", "count"), [(500, 30, 0.3, 5), (1500, 2000, 0.002, 2)]
)
def test_independent_items_give_nothing(tallyset, baskets, items, share, count):
    seeds = 20
    false_runs = 0
    for seed in range(seeds):
        data = write_matrix(tallyset, np.random.default_rng(seed).random((baskets, items)) < share)
        false_runs += bool(found(tallyset, data, "-c", count, *INDEPENDENT))
    assert false_runs <= stats.binom.ppf(0.99, seeds, 0.05)
    assert found(tallyset, "matrix.jsonl", "-c", count, "--correction", "none")


def exact_p_values(matrix, items):
    """Fisher's p of each split that the exact test may choose, corrected for the choice."""
    values = []
    for item in items:
        others = matrix[:, [other for other in items if other != item]]
        patterns = itertools.product([True, False], repeat=len(items) - 1)
        events = [(others == pattern).all(axis=1) for pattern in patterns]
        for event in [*events, others.sum(axis=1) % 2 == 0]:
            table = np.bincount(2 * matrix[:, item] + event, minlength=4).reshape(2, 2)
            values.append(stats.fisher_exact(table).pvalue)
    return np.array(values) * (len(values) if len(items) > 2 else 1)


@pytest.mark.parametrize("seed", [1, 2])
def test_the_corrected_p_is_the_documented_one(tallyset, seed):
    matrix = tangled(seed)
    options = ("-c", 1, "--all", "--max-size", 3, *INDEPENDENT)
    records = found(tallyset, write_matrix(tallyset, matrix), *options)
    assert {len(items) for items in records} == {2, 3}
    for items, record in records.items():
        part_of_alpha = 2 ** (1 - len(items)) / (1 - 2**-5)
        factor = math.comb(6, len(items)) / part_of_alpha
        choices = np.maximum(exact_p_values(matrix, items), record["p"]) * factor
        assert np.isclose(choices, record["p_corrected"], atol=0).any()
        assert record["p_corrected"] <= 0.05


def test_planted_effects_are_found(tallyset):
    generator = np.random.default_rng(3)
    matrix = generator.random((3000, 30)) < 0.3
    matrix[:600, 1] = matrix[:600, 0]
    matrix[:, 2:5] = generator.random((3000, 3)) < 0.5
    matrix[:600, 4] = matrix[:600, 2] ^ matrix[:600, 3]
    matrix[:, 6] &= ~matrix[:, 5]
    data = write_matrix(tallyset, matrix)
    options = (data, "-c", 30, *INDEPENDENT)
    assert set(found(tallyset, *options)) == {(0, 1), (2, 3, 4)}
    assert set(found(tallyset, *options, "--border")) == {(0, 1), (2, 3, 4), (5, 6)}
    assert set(found(tallyset, data, "-c", 30, "--border")) - {(2, 3, 4)} == {(0, 1), (5, 6)}


def test_a_rare_planted_pair_is_found_in_sparse_data(tallyset):
    matrix = np.random.default_rng(4).random((3000, 2000)) < 0.002
    matrix[:6, [7, 8]] = True
    assert set(found(tallyset, write_matrix(tallyset, matrix), "-c", 2)) == {(7, 8)}


def test_p_values_below_any_double_keep_their_order(tallyset):
    data = tallyset.baskets("ab " * 3000 + "yz " * 3000 + "a b " * 200 + "- " * 3000)
    records = tallyset.records("dependence", data, "-c", 1000)
    assert [(record["items"], record["p"]) for record in records] == [
        (["y", "z"], 0),
        (["a", "b"], 0),
    ]
    tail = math.log(2) + stats.norm.logsf(math.sqrt(records[0]["chi2"]))
    assert records[0]["log10_p"] == pytest.approx(tail / math.log(10))


@pytest.mark.parametrize("test", ["--all --correction none --alpha 0.9", "--test entropy"])
def test_filters_threads_and_an_index_change_nothing_else(tallyset, test):
    data = write_matrix(tallyset, np.random.default_rng(5).random((200, 13)) < 0.6)
    options = ["-c", 12, *test.split()]
    whole = tallyset.records("dependence", data, *options, "-j", 1)
    assert len(whole) > 1100

    def listed(*more):
        return tallyset.records("dependence", data, *options, *more)

    assert listed("-j", 7) == whole
    assert listed("--top", 5, "-j", 1) == whole[:5]
    assert listed("--min-size", 3, "--max-size", 3) == [r for r in whole if len(r["items"]) == 3]
    assert listed("--with", 4) == [r for r in whole if "4" in r["items"]]
    assert listed("--without", 4) == [r for r in whole if "4" not in r["items"]]
    tallyset("index", data, "-c", 10, "-o", "data.tally")
    assert tallyset.records("dependence", "data.tally", *options) == whole


@pytest.mark.parametrize(
    "kind",
    [
        "ndi",
        "ndi --depth 1",
        "closed",
        "frequent",
        "free",
        "free --border infrequent",
        "free --depth 2 --border generators",
        "free --depth all --border all",
    ],
)
def test_every_kind_of_index_gives_derivable_sets_too(tallyset, kind):
    matrix = tangled(3)
    matrix[:, 1] |= matrix[:, 0]
    data = write_matrix(tallyset, matrix)
    tallyset("index", data, "-c", 2, "--kind", *kind.split(), "-o", "data.tally")
    for options in (["--all", "--correction", "none"], ["--test", "entropy"]):
        on_data = tallyset("dependence", data, "-c", 2, *options).out
        assert tallyset("dependence", "data.tally", *options).out == on_data


@pytest.mark.parametrize("test", ["chi2", "entropy"])
def test_the_border_on_an_index_needs_infrequent_counts(tallyset, test):
    data = tallyset.baskets("- ab ac bc d " * 100 + "cd " * 3)
    options = ("-c", 10, "--border", "--test", test)
    whole = tallyset("dependence", data, *options).out
    tallyset("index", data, "-c", 10, "-o", "ndi.tally")
    assert "--data" in tallyset("dependence", "ndi.tally", *options, status=2).err
    assert tallyset("dependence", "ndi.tally", *options, "--data", data).out == whole
    tallyset("index", data, "-c", 10, "--kind", "free", "--border", "all", "-o", "free.tally")
    assert tallyset("dependence", "free.tally", *options).out == whole


def test_the_search_ends_where_no_evidence_could_suffice(tallyset):
    assert not found(tallyset, write_matrix(tallyset, np.tile([[1], [1], [0]], 40)), "-c", 1)
    # Eight baskets are the fewest in which a pair can pass: 2 of C(8, 4) tables are so extreme.
    (pair,) = tallyset.records("dependence", tallyset.baskets("ab - " * 4), "-c", 1, *INDEPENDENT)
    assert pair["p_corrected"] == pytest.approx(2 / 70)


@pytest.mark.parametrize("words", ["-", "a", "ab", "ab ab ab"])
@pytest.mark.parametrize("options", ["", "--all --border", "--test entropy --border", "-c 9"])
def test_tiny_data_gives_an_empty_result(tallyset, words, options):
    assert not tallyset.records("dependence", tallyset.baskets(words), *options.split())


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--test g", "chi2 or entropy"),
        ("--alpha 0", "--alpha"),
        ("--min-dependence 0.1", "--test entropy"),
        ("--test entropy --alpha 0.1", "--test chi2"),
        ("--max-size 1", "two items"),
    ],
)
def test_bad_usage_names_its_cause(tallyset, options, cause):
    assert cause in tallyset("dependence", "unread.csv", *options.split(), status=2).err


def test_sort_and_count(tallyset):
    request = (write_matrix(tallyset, tangled(1)), "-c", 2, "--test", "entropy")
    records = tallyset.records("dependence", *request)
    by_count = sorted(records, key=lambda r: (-r["count"], len(r["items"]), r["items"]))
    assert by_count != records
    assert tallyset.records("dependence", *request, "--sort") == by_count
    assert tallyset.records("dependence", *request, "--sort", "--top", 3) == by_count[:3]
    assert tallyset("dependence", *request, "--count").lines == [str(len(records))]
