import numpy as np

from elan_mouthgest.learning.head import Head, Start, adapt

CENTRES = 3 * np.eye(5, 16)
KNOWN = Head(CENTRES, np.zeros(5))


def draw(kinds, each, seed=0, offset=0):
    targets = np.repeat(kinds, each)
    noise = np.random.default_rng(seed).normal(0, 0.6, (len(targets), 16))
    return CENTRES[targets] + noise + offset, targets, np.arange(len(targets)) % 4


def start(sources=None):
    sources = np.eye(5, dtype=bool) if sources is None else np.array(sources, bool)
    return Start(KNOWN, sources)


def accuracy(head, features, targets):
    return np.mean(head.logits(features).argmax(axis=1) == targets)


def test_a_corpus_that_looks_different_is_learned():
    offset = 3 * np.eye(16)[0]
    head, _ = adapt(start(), *draw(range(5), 20, offset=offset))
    features, targets, _ = draw(range(5), 100, seed=1, offset=offset)
    assert accuracy(KNOWN, features, targets) < 0.7
    assert accuracy(head, features, targets) > 0.95


def test_classes_without_examples_are_kept():
    head, _ = adapt(start(), *draw([0, 1, 2], 200, offset=1.5 * np.eye(16)[0]))
    assert np.array_equal(head.weights[3:], KNOWN.weights[3:])
    assert accuracy(head, *draw([3, 4], 100, seed=1)[:2]) > 0.9


def test_renamed_and_merged_classes_are_learned_from_a_few_examples():
    new_class = np.array([2, 2, 0, 1, 1])
    features, targets, signers = draw(range(5), 4)
    head, _ = adapt(start(np.zeros((3, 5))), features, new_class[targets], signers)
    features, targets, _ = draw(range(5), 100, seed=1)
    assert accuracy(head, features, new_class[targets]) > 0.9


def test_a_distinction_that_the_old_classifier_never_made_is_learned():
    def split(seed):
        features, targets, signers = draw([0, 1], 80, seed)
        changed = (targets == 1) & (np.arange(160) // 4 % 2 == 0)
        features[changed, 10] += 3
        return features, np.where(changed, 5, targets), signers

    head, _ = adapt(start(np.eye(6, 5)), *split(0))
    assert accuracy(head, *split(1)[:2]) > 0.95


def test_a_new_class_wins_against_an_old_one_without_examples():
    features, targets, signers = draw([0, 1], 40)
    features[targets == 1, 10] += 2
    targets = 5 * targets
    head, _ = adapt(start(np.eye(6, 5)), features, targets, signers)
    assert accuracy(head, features, targets) > 0.95


def test_a_classifier_that_is_already_right_stays_right():
    head, _ = adapt(start(), *draw([0, 0, 0, 0, 1, 2, 3, 4], 3))
    unseen = draw(range(5), 100, seed=1)[:2]
    assert accuracy(head, *unseen) >= accuracy(KNOWN, *unseen) - 0.01


def test_identical_features_give_a_finite_classifier():
    head, _ = adapt(start(), np.ones((12, 16)), np.arange(12) % 2, ["one"] * 12)
    assert np.isfinite(head.weights).all() and np.isfinite(head.bias).all()


def test_examples_picked_for_their_class_do_not_make_the_others_rare():
    features, targets, signers = draw([0] * 20 + [1, 4], 3)
    between, is_picked = (CENTRES[0] + CENTRES[4]) / 2, targets == 0
    features[is_picked] += between - CENTRES[0]
    heads = [
        adapt(start(), features, targets, signers, ruled_out)[0]
        for ruled_out in (None, np.outer(is_picked, np.arange(5) == 4))
    ]
    naive, careful = (head.logits(between) @ [1, 0, 0, 0, -1] for head in heads)
    assert naive > 2
    assert careful < naive / 2
