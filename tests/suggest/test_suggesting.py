from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from elan_mouthgest import suggesting
from elan_mouthgest.records import Prediction, Span

LABELS = ("A", "B", "none", "mouthing", "other", "hidden")


def predicted(span, **scores):
    return Prediction(span, suggesting.ranked(LABELS, [scores.get(label, 0) for label in LABELS]))


def test_a_marked_span_is_never_rest_or_mouthing():
    prediction = predicted(Span(0, 100, "mouth"), mouthing=0.7, B=0.1, other=0.2)
    suggestion = suggesting.suggestion_for(prediction, 0.9, 0.25)
    assert suggestion.ranking[:2] == (("B", pytest.approx(2 / 3)), ("other", pytest.approx(1 / 3)))


def test_a_sign_gets_only_a_gesture_that_reaches_the_threshold():
    prediction = predicted(Span(0, 100), none=0.6, A=0.4)
    assert suggesting.suggestion_for(prediction, 0.5, 1) is None
    assert suggesting.suggestion_for(prediction, 0.4, 1).ranking[:2] == (("A", 0.4), ("none", 0.6))


@pytest.mark.parametrize(
    ("second_start", "held", "expected"),
    [(300, 0.8, [(0, 500)]), (300, 0.1, [(0, 200), (300, 500)]), (900, 0.8, [(0, 200), (900, 1100)])],
)
def test_a_gesture_held_between_neighbours_is_one_annotation(second_start, held, expected):
    spans = [Span(0, 200), Span(second_start, second_start + 200)]
    signs = [suggesting.suggestion_for(predicted(span, A=0.9), 0.5, 1) for span in spans]
    between = {index: predicted(span, A=held) for index, span in suggesting.pauses(spans).items()}
    assert [(each.start_ms, each.end_ms) for each in suggesting.joined(signs, between, 0.5)] == expected


def windows(count):
    return [Span(80 * index, 80 * index + 80, "scan") for index in range(count)]


def test_a_scan_finds_the_edges_of_each_gesture():
    rows = np.zeros((12, len(LABELS)))
    rows[:, 0] = [0, 0.3, 0.6, 0.9, 0.6, 0, 0, 0, 0, 0.4, 0.4, 0]
    rows[5:8, 1] = 0.7
    found = suggesting.scanned(windows(12), rows, LABELS, 0.5)
    assert [(each.start_ms, each.end_ms, each.label) for each in found] == [(160, 400, "A"), (400, 640, "B")]


@given(st.integers(0, 10**6), st.floats(0, 1))
def test_scanned_gestures_never_overlap_and_reach_the_threshold(seed, threshold):
    rows = np.random.default_rng(seed).dirichlet([0.3] * len(LABELS), 20).repeat(3, axis=0)
    found = suggesting.scanned(windows(60), rows, LABELS, threshold)
    assert all(each.score >= threshold and each.label in "AB" for each in found)
    assert all(one.end_ms <= other.start_ms for one, other in pairwise(found))
