"""The protease assignment's reference: known answers, independent oracles, and its scripts."""

from fractions import Fraction
from math import perm

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from sklearn.decomposition import PCA
from sklearn.metrics import mutual_info_score
from sklearn.naive_bayes import BernoulliNB

from autograder.course.assignment import Assignment
from autograder.grading.preparing import run_scripts
from autograder.submission.locating import locate
from tests.support import COURSE, SHARED, needs_shared

PROTEASE = Assignment(COURSE, "protease", COURSE.root / "data")
ours = PROTEASE.solution.reference
GAG_CUTS = [5, 40, 42, 60, 79, 131, 168, 183, 196, 215, 295, 315, 320, 341, 342, 362, 366, 376]
GAG_CUTS += [447, 465, 467, 482]
seeds = pytest.mark.parametrize("seed", range(4))


@pytest.fixture(scope="module")
def original():
    folder = SHARED / "data" / "protease"
    return (
        *ours.read_rows(folder / "q2_train_set.txt"),
        *ours.read_rows(folder / "q2_test_set.txt"),
    )


def table(seed, rows=90, columns=7):
    rng = np.random.default_rng(seed)
    y = (rng.random(rows) < 0.35).astype(int)
    return (rng.random((rows, columns)) < rng.uniform(0.25, 0.75, (2, columns))[y]).astype(int), y


def test_known_probabilities():
    assert ours.birthday_probability(10) == pytest.approx(0.1169482, abs=5e-8)
    assert ours.birthday_probability(50) == pytest.approx(0.9703736, abs=5e-8)
    assert ours.birthday_probability(152) < ours.birthday_probability(153) == 1
    assert ours.posterior(0.011, 0.94, 0.98, 1) == pytest.approx(0.343293, abs=5e-7)
    assert ours.posterior(0.011, 0.94, 0.98, 2) == pytest.approx(0.960891, abs=5e-7)
    assert ours.tests_needed(0.011, 0.94, 0.98, 0.5) == 2


@given(st.integers(1, 1000))
def test_birthdays_match_exact_counting(n):
    assert ours.birthday_probability(n) == pytest.approx(1 - Fraction(perm(365, n), 365**n))


@given(st.floats(0.001, 0.4), st.floats(0.6, 0.99), st.floats(0.6, 0.99), st.floats(0.45, 0.999))
def test_the_tests_needed_are_the_fewest(prevalence, sensitivity, specificity, threshold):
    n = ours.tests_needed(prevalence, sensitivity, specificity, threshold)
    before, after = (ours.posterior(prevalence, sensitivity, specificity, k) for k in (n - 1, n))
    assert before - 1e-12 <= threshold < after + 1e-12


@needs_shared
def test_known_accuracies(original):
    X, y, *test = original
    with_all = ours.smoothing_curve(X, y, *test, range(11))
    with_few = ours.smoothing_curve(X[:75], y[:75], *test, range(11))
    assert_allclose(
        np.multiply(with_all, 528), [501, 501, 500, 500, 501, 501, 499, 499, 500, 498, 498]
    )
    assert_allclose(np.multiply(with_few, 528), [448, 457, *[431] * 9])
    seen = set(map(bytes, X))
    assert sum(bytes(row) in seen for row in test[0]) == 115


@needs_shared
def test_known_gag_windows(original):
    gag = ours.read_sequence(SHARED / "data" / "protease" / "q2_gag_sequence.txt")
    assert gag == PROTEASE.data.texts["q2_gag_sequence.txt"].strip()
    scores = ours.log_scores(*ours.fit(*original[:2], 0), ours.encode_windows(gag))
    assert ours.cleavage_sites(ours.predict(scores)) == [(i, i + 1) for i in GAG_CUTS]
    assert ours.extreme_windows(scores) == (359, 408)
    assert (gag[359:367], gag[408:416]) == ("arvlaeam", "rkkgcwkc")


@needs_shared
@pytest.mark.parametrize("finite", [False, True])
def test_known_selection(original, finite):
    X, y, *_ = original
    bits = ours.mutual_information(X, y)
    assert bits[np.isfinite(bits)].max() == bits[43] == pytest.approx(0.05096, abs=5e-6)
    for j in np.flatnonzero(np.isinf(bits)) if finite else []:
        bits[j] = mutual_info_score(X[:, j], y) / np.log(2)
    curve = ours.selection_curve(*original, np.argsort(-bits, kind="stable"))
    assert (round(max(curve) * 528), np.argmax(curve) + 1) == (503, 76)


@needs_shared
def test_known_components(original):
    assert_allclose(ours.pca(original[0], 3)[1], [0.02529, 0.02309, 0.02142], atol=5e-6)


@seeds
@pytest.mark.parametrize("alpha", [0.3, 1, 7])
def test_the_classifier_matches_scikit_learn(seed, alpha):
    X, y = table(seed)
    theirs = BernoulliNB(alpha=alpha).fit(X[:50], y[:50])
    scores = ours.log_scores(*ours.fit(X[:50], y[:50], alpha), X)
    assert_allclose(scores, theirs.predict_joint_log_proba(X))
    curve = ours.smoothing_curve(X[:50], y[:50], X[50:], y[50:], [alpha])
    assert curve == [theirs.score(X[50:], y[50:])]


@seeds
def test_information_and_selection_match_scikit_learn(seed):
    X, y = table(seed)
    bits = ours.mutual_information(X, y)
    assert_allclose(bits, [mutual_info_score(x, y) / np.log(2) for x in X.T], atol=1e-12)
    ranking = np.argsort(-bits)
    kept = [X[:, ranking[:k]] for k in range(1, 8)]
    theirs = [BernoulliNB(alpha=1e-9).fit(part, y).score(part[:40], y[:40]) for part in kept]
    assert ours.selection_curve(X, y, X[:40], y[:40], ranking) == theirs


@seeds
@pytest.mark.parametrize("shape", [(40, 6), (6, 15)])
def test_pca_matches_scikit_learn(seed, shape):
    X = np.random.default_rng(seed).normal(3, 2, shape)
    (projections, pve), theirs = ours.pca(X, 3), PCA(3).fit(X)
    signs = np.sign(projections[0] * theirs.transform(X)[0])
    assert_allclose(projections * signs, theirs.transform(X), atol=1e-9)
    assert_allclose(pve, theirs.explained_variance_ratio_)


@given(st.text("GPAVLIMCFYWHKRQNEDSTgpavl", min_size=8, max_size=20))
def test_windows_decode_to_the_sequence(sequence):
    blocks = ours.encode_windows(sequence).reshape(-1, 8, 20)
    assert (blocks.sum(axis=2) == 1).all()
    decoded = ["".join(ours.RESIDUES[i] for i in window) for window in blocks.argmax(axis=2)]
    assert decoded == [sequence[i : i + 8].upper() for i in range(len(sequence) - 7)]


def test_the_scripts_print_the_rubric_s_figures_and_save_their_plots(launcher):
    made, printed, failures = run_scripts(
        launcher, PROTEASE, locate(PROTEASE, PROTEASE.solution.files)
    )
    assert not failures
    for name in ("birthday.png", "smoothing.png", "projection.png"):
        assert made[name].startswith(b"\x89PNG")
    rubric = " ".join(
        question.model_answer for question in PROTEASE.solution.rubric.questions.values()
    )
    for figure in ("454 of 500", "k = 34", "IGWMTNNP", "PLTS|LRSL", "0.832", "0.343"):
        assert figure in printed and figure in rubric
