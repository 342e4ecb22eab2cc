import warnings

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics as reference

from elan_mouthgest.learning.folds import balanced, folds_by_signer, mixed_folds, splits
from elan_mouthgest.learning.metrics import Estimate, score, share

cases = st.lists(
    st.tuples(st.sampled_from("abcd"), st.permutations("abcde"), st.sampled_from("PQR")), min_size=1
)


@given(cases)
def test_figures_equal_those_of_scikit_learn(rows):
    truths, rankings, signers = zip(*rows, strict=True)
    answers = [ranking[0] for ranking in rankings]
    scores = score(truths, rankings, signers)
    with warnings.catch_warnings(action="ignore"):
        assert scores.accuracy.value == pytest.approx(reference.accuracy_score(truths, answers))
        assert scores.balanced_accuracy.value == pytest.approx(
            reference.balanced_accuracy_score(truths, answers)
        )
        assert np.array_equal(scores.confusion, reference.confusion_matrix(truths, answers))
        precision, recall, *_ = reference.precision_recall_fscore_support(truths, answers, zero_division=0)
        if len({*truths, *answers}) > 1:
            assert scores.kappa.value == pytest.approx(reference.cohen_kappa_score(truths, answers))
        else:
            assert scores.kappa == Estimate(None)
    assert [each.precision or 0 for each in scores.classes] == pytest.approx(precision)
    assert [each.recall or 0 for each in scores.classes] == pytest.approx(recall)
    assert scores.top_three_accuracy.value == pytest.approx(np.mean([t in r[:3] for t, r, _ in rows]))
    assert scores.majority_baseline.value == pytest.approx(max(map(truths.count, truths)) / len(rows))


def test_rare_classes_stay_out_of_the_common_class_mean():
    scores = score(["a"] * 5 + ["b"] * 4, [["a"]] * 9, ["P"] * 9)
    assert (scores.common_class_accuracy.value, scores.balanced_accuracy.value) == (1, 0.5)


def test_intervals_come_from_signers_not_spans():
    signers = np.repeat(list("ABCDEF"), 100)
    alike, unlike = share(np.arange(600) % 2, signers), share(np.arange(600) < 300, signers)
    assert alike == Estimate(0.5, 0.5, 0.5)
    assert unlike.value == 0.5 and unlike.low < 0.2 and unlike.high > 0.8


def test_one_signer_gives_no_interval_and_no_case_no_figure():
    assert share([1, 0, 1], ["A", "A", "B"], among=[1, 1, 0]) == Estimate(0.5)
    assert share([1], ["A"], among=[0]) == share([], []) == Estimate(None)


@given(st.lists(st.sampled_from("ABCDEFGH"), min_size=1), st.integers(2, 10))
def test_folds_keep_signers_apart_and_score_each_span_once(signers, count):
    signers = np.array(signers)
    divisions = list(splits(folds_by_signer(signers, count)))
    assert all(not set(signers[taught]) & set(signers[scored]) for taught, scored in divisions)
    if len(set(signers)) > 1:
        assert len(divisions) == min(count, len(set(signers)))
        assert sorted(np.concatenate([scored for _, scored in divisions])) == list(range(len(signers)))
    else:
        assert not divisions


def test_mixed_folds_share_out_each_class():
    targets = np.repeat([0, 1], [50, 10])
    assert np.bincount(mixed_folds(targets, 5)[targets == 1]).tolist() == [2] * 5


def test_classes_are_balanced_to_the_median():
    targets = np.repeat([0, 2, 5], [2, 7, 30])
    rows = balanced(targets, np.random.default_rng(0))
    assert np.bincount(targets[rows]).tolist() == [7, 0, 7, 0, 0, 7]
    assert len(set(rows)) == 2 + 7 + 7
