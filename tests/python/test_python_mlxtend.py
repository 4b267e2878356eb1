"""tallyset.mlxtend beside mlxtend itself."""

import importlib
import inspect

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from mlxtend import frequent_patterns as theirs
from mlxtend.preprocessing import TransactionEncoder
from sklearn.pipeline import make_pipeline

from tallyset import mlxtend as ours

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning", "ignore::DeprecationWarning")

MINERS = ["apriori", "fpgrowth", "fpmax", "hmine"]
NAMES = ["tea", " jam ", 7, "7", ("size", "large"), 2.5]
EXAMPLES = settings(max_examples=30, deadline=None, derandomize=True)

# With 16 rows every support is exact in binary, so mlxtend's thresholds are right too.
frames = arrays(bool, (16, len(NAMES)), fill=st.nothing()).map(
    lambda cells: pd.DataFrame(cells, columns=pd.Index(NAMES, dtype=object, tupleize_cols=False))
)


def encoded(words):
    encoder = ours.TransactionEncoder()
    return pd.DataFrame(encoder.fit_transform(map(list, words)), columns=encoder.columns_)


def supports(frame):
    found = dict(zip(frame["itemsets"], frame["support"], strict=True))
    assert len(found) == len(frame)
    return found


def in_order(rules):
    keys = [(sorted(map(repr, a)), sorted(map(repr, c))) for a, c in rules.iloc[:, :2].values]
    return rules.iloc[sorted(range(len(keys)), key=keys.__getitem__)].reset_index(drop=True)


@pytest.mark.parametrize("name", [*MINERS, "association_rules"])
def test_signatures(name):
    def defaults(function):
        return [
            (p.name, tuple(p.default) if isinstance(p.default, list) else p.default)
            for p in inspect.signature(function).parameters.values()
        ]

    assert defaults(getattr(ours, name)) == defaults(getattr(theirs, name))


@EXAMPLES
@given(frames, st.sampled_from([0.05, 0.125, 0.3]), st.booleans(), st.sampled_from([None, 1, 3]))
def test_itemsets(frame, min_support, use_colnames, max_len):
    options = {"min_support": min_support, "use_colnames": use_colnames, "max_len": max_len}
    for name in MINERS:
        found, expected = (getattr(module, name)(frame, **options) for module in (ours, theirs))
        assert supports(found) == supports(expected), name
        if len(expected):
            assert found.dtypes.equals(expected.dtypes), name
        if name == "apriori" and len(expected):
            pd.testing.assert_frame_equal(found, expected)


@pytest.mark.parametrize("dtype", [int, float, object, "boolean", pd.SparseDtype(bool, False)])
def test_other_types_of_frame(dtype):
    frame = encoded(["abc", "ab", "ab", "ac", "d"])
    assert supports(ours.fpgrowth(frame.astype(dtype), 0.2)) == supports(
        theirs.fpgrowth(frame, 0.2)
    )


@EXAMPLES
@given(
    frames,
    st.sampled_from(
        [
            ("confidence", 0.5),
            ("lift", 1.01),
            ("leverage", 0),
            ("conviction", 1.01),
            ("zhangs_metric", 0),
            ("zhangs_metric", 0.101),
            ("certainty", -0.101),
            ("jaccard", 0.25),
            ("kulczynski", 0.501),
            ("representativity", 1),
            ("antecedent support", 0.25),
        ]
    ),
    st.booleans(),
    st.booleans(),
)
def test_rules(frame, test, support_only, own_sets):
    frame["everywhere"] = True
    sets = (ours if own_sets else theirs).apriori(frame, 0.125, use_colnames=True, max_len=3)
    options = {"metric": test[0], "min_threshold": test[1], "support_only": support_only}
    found = ours.association_rules(sets, **options)
    if len(sets) == 1:
        assert found.empty
        return
    expected = theirs.association_rules(sets, **options)
    pd.testing.assert_frame_equal(
        in_order(found), in_order(expected), check_dtype=len(expected) > 0, rtol=1e-9
    )


def test_a_prefix_is_the_only_change():
    for module, names in [
        ("frequent_patterns", theirs.__all__),
        ("preprocessing", ["TransactionEncoder"]),
    ]:
        prefixed = importlib.import_module(f"tallyset.mlxtend.{module}")
        assert all(getattr(prefixed, name) is getattr(ours, name) for name in names)


@pytest.mark.parametrize("max_len", [2.0, np.float64(1), np.int8(2), 1.5, float("inf"), 10**30])
@pytest.mark.parametrize("name", ["apriori", "fpmax", "hmine"])
def test_any_number_as_max_len(name, max_len):
    frame = encoded(["abc", "abc", "ab", "de", "de", "f", "f", "c"])
    found, expected = (getattr(each, name)(frame, 0.25, max_len=max_len) for each in (ours, theirs))
    assert supports(found) == supports(expected)


def test_the_keys_of_a_dict_are_a_basket():
    baskets = [{"tea": 2, "jam": 1}, {"rye": 0}, ["tea"]]
    np.testing.assert_array_equal(
        ours.TransactionEncoder().fit_transform(baskets),
        TransactionEncoder().fit_transform(baskets),
    )


def with_gaps(seed):
    cells = np.random.default_rng(seed).choice([1, 0, np.nan], (16, 5), p=[0.6, 0.25, 0.15])
    return pd.DataFrame(cells, columns=list("abcde"))


@pytest.mark.parametrize("seed", range(6))
def test_sets_with_missing_values(seed):
    frame = with_gaps(seed)
    frame["never known"] = np.nan
    options = {"min_support": 0.25 * (1 + seed % 2), "null_values": True, "use_colnames": seed < 3}
    for name in ("fpgrowth", "fpmax"):
        expected = supports(getattr(theirs, name)(frame, **options))
        for same in (frame, frame.astype("boolean"), frame.astype(object)):
            assert supports(getattr(ours, name)(same, **options)) == expected


@pytest.mark.parametrize(
    ("seed", "metric", "floor"), [(0, "confidence", 0.61), (1, "lift", 1.01), (2, "support", 0.3)]
)
def test_rules_with_missing_values(seed, metric, floor):
    frame = with_gaps(seed)
    sets = ours.fpgrowth(frame, 0.0625, null_values=True, use_colnames=seed != 0, max_len=3)
    found, expected = (
        each.association_rules(sets, len(frame), frame, True, metric, floor)
        for each in (ours, theirs)
    )
    assert len(expected) > 5
    pd.testing.assert_frame_equal(in_order(found), in_order(expected), rtol=1e-9)


@pytest.mark.parametrize("use_colnames", [False, True])
def test_missing_values_under_integer_names(use_colnames):
    def confidences(frame):
        sets = ours.fpgrowth(frame, 0.25, null_values=True, use_colnames=use_colnames)
        return sorted(ours.association_rules(sets, 16, frame, True, min_threshold=0)["confidence"])

    assert confidences(with_gaps(0).set_axis([3, 0, 4, 1, 2], axis=1)) == confidences(with_gaps(0))


def test_a_threshold_that_mlxtend_rounds_up():
    frame = encoded(["xy"] * 7 + ["x"] * 5 + ["y"] * 3 + ["z"] * 85)
    for name in MINERS:
        assert (
            supports(getattr(ours, name)(frame, 0.07, use_colnames=True))[frozenset("xy")] == 0.07
        )


@pytest.mark.parametrize("miner", [ours.apriori, theirs.apriori])
def test_a_confidence_that_mlxtend_rounds_down(miner):
    sets = miner(encoded(["xy"] * 4 + ["x", "z"]), 0.1, use_colnames=True)
    rules = ours.association_rules(sets, min_threshold=0.8)
    assert set(rules["antecedents"]) == {frozenset("x"), frozenset("y")}


def test_labels_keep_their_type_and_padding_is_no_item():
    encoder = ours.TransactionEncoder()
    cells = encoder.fit_transform([[101, np.str_("007"), None], ["007", 101, np.nan]])
    assert encoder.columns_ == [101, "007"]
    sets = ours.fpgrowth(pd.DataFrame(cells, columns=encoder.columns_), use_colnames=True)
    assert set(ours.association_rules(sets)["antecedents"]) == {
        frozenset([101]),
        frozenset(["007"]),
    }


def test_no_sets_give_no_rules():
    sets = ours.fpgrowth(encoded(["abc", "ab", "ab", "ac", "d"]), 0.99)
    rules = ours.association_rules(sets)
    assert sets.empty
    assert rules.empty
    assert list(rules.dtypes) == [object] * 2 + [float] * 12


def test_refusals():
    frame = encoded(["abc", "ab", "ab", "ac", "d"])
    with pytest.raises(TypeError, match="df_orig"):
        ours.association_rules(ours.fpgrowth(frame), len(frame), null_values=True)
    with pytest.raises(KeyError, match="df_orig has no column 'b'"):
        sets = ours.fpgrowth(frame, use_colnames=True)
        ours.association_rules(sets, len(frame), frame[["a"]], null_values=True)
    with pytest.raises(ValueError, match=r"NaN\. Found value 2"):
        ours.fpgrowth((frame * 2).mask(~frame), null_values=True)
    with pytest.raises(AttributeError, match="call fit first"):
        ours.TransactionEncoder().transform([["tea"]])
    with pytest.raises(ValueError, match="NaN"):
        ours.apriori(frame.astype(float).mask(~frame))
    with pytest.raises(ValueError, match="Found value 2"):
        ours.apriori(frame * 2)
    with pytest.raises(ValueError, match="min_support"):
        ours.apriori(frame, 0)
    with pytest.raises(KeyError, match="support_only"):
        ours.association_rules(ours.fpmax(frame, 0.2))
    with pytest.raises(ValueError, match="basket 0 is the str"):
        ours.TransactionEncoder().fit(["tea,jam"])
    with pytest.raises(KeyError, match="jam"):
        ours.TransactionEncoder().fit([["tea"]]).transform([["jam"]])


@EXAMPLES
@given(st.lists(st.lists(st.sampled_from("edcba"), min_size=1, max_size=7), min_size=1))
def test_encoder(baskets):
    found, expected = ours.TransactionEncoder().fit(baskets), TransactionEncoder().fit(baskets)
    cells = expected.transform(baskets)
    assert found.columns_mapping_ == expected.columns_mapping_
    np.testing.assert_array_equal(found.transform(baskets), cells, strict=True)
    sparse = found.fit_transform(baskets, sparse=True)
    np.testing.assert_array_equal(sparse.toarray(), cells, strict=True)
    assert found.inverse_transform(cells) == expected.inverse_transform(cells)
    assert found.inverse_transform(sparse) == expected.inverse_transform(cells)


def test_encoder_in_a_pipeline():
    pipeline = make_pipeline(ours.TransactionEncoder()).set_output(transform="pandas")
    frame = pipeline.fit_transform([["b", "a"], ["a"]], [0, 1])
    assert frame.to_dict("list") == {"a": [True, True], "b": [True, False]}
