"""The references of pca_gp, against known answers and independent libraries."""

import runpy
from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from sklearn.decomposition import PCA
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import RBF
from sklearn.metrics import root_mean_squared_error
from sklearn.metrics.pairwise import linear_kernel

from autograder.course.assignment import Assignment
from autograder.course.mistakes import apply_mistake
from autograder.grading.preparing import run_scripts
from autograder.submission.locating import locate
from tests.support import COURSE, ROOT, SHARED, needs_shared

ASSIGNMENT = Assignment(COURSE, "pca_gp")
REFERENCE = ASSIGNMENT.solution.reference
SEEDS = st.integers(0, 2**32 - 1)


@pytest.fixture
def seeded(monkeypatch):
    """The reference asks for an unseeded generator in each call."""
    generator = np.random.default_rng(5)
    monkeypatch.setattr(np.random, "default_rng", lambda: generator)


@pytest.mark.parametrize(("psi", "known"), [(0.2, 0.0271), (2, 0.271), (10, 1.35)])
def test_the_mean_error_of_a_reconstruction(seeded, psi, known):
    matrices = (REFERENCE.covariance(REFERENCE.simulate(100, 100, 3, psi)[0]) for _ in range(200))
    errors = [REFERENCE.rmse(cov, REFERENCE.reconstruct(cov, 3)) for cov in matrices]
    assert np.mean(errors) == pytest.approx(known, rel=0.01)


def test_each_sample_has_the_covariance_that_the_handout_states(seeded):
    X, loadings, factors = REFERENCE.simulate(4, 100_000, 2, 3)
    assert np.cov(X) == pytest.approx(loadings @ loadings.T + 3 * np.eye(4), abs=0.15)
    assert stats.kstest((X - loadings @ factors).ravel() / 3**0.5, "norm").pvalue > 1e-3


@given(SEEDS, st.integers(2, 8), st.integers(1, 8))
def test_pca_agrees_with_scikit_learn(seed, p, k):
    X, k = np.random.default_rng(seed).normal(3, 2, (p, 20)), min(k, p)
    pca, cov = PCA(svd_solver="full").fit(X.T), REFERENCE.covariance(X)
    assert cov == pytest.approx(pca.get_covariance())
    assert REFERENCE.spectrum(cov) == pytest.approx(pca.explained_variance_ratio_)
    kept = pca.components_[:k].T * pca.explained_variance_[:k] @ pca.components_[:k]
    assert REFERENCE.reconstruct(cov, k) == pytest.approx(kept)
    error = root_mean_squared_error(cov.ravel(), kept.ravel())
    assert REFERENCE.rmse(cov, kept) == pytest.approx(error)


@given(st.lists(st.text("ACGT", min_size=1, max_size=12), min_size=1), st.integers(1, 4))
def test_counts_agree_with_scikit_learn(sequences, longest):
    lengths = list(range(1, longest + 1))
    kmers = ["".join(each) for k in lengths for each in product("acgt", repeat=k)]
    counter = CountVectorizer(analyzer="char", ngram_range=(1, longest), vocabulary=kmers)
    expected = counter.transform(sequences).toarray()
    assert np.array_equal(REFERENCE.kmer_counts(sequences, lengths), expected)


@given(SEEDS, st.floats(0.5, 10), st.floats(0.01, 5))
def test_predictions_agree_with_scikit_learn(seed, scale, noise):
    rng = np.random.default_rng(seed)
    A, B = np.split(rng.integers(0, 4, (14, 6)).astype(float), [10])
    y = rng.normal(8, 2, 10)
    K, K_star = REFERENCE.rbf_kernel(A, A, scale), REFERENCE.rbf_kernel(B, A, scale)
    assert REFERENCE.gram_matrix(B, A) == pytest.approx(linear_kernel(B, A))
    assert K_star == pytest.approx(RBF(scale)(B, A))
    model = GaussianProcessRegressor(RBF(scale), alpha=noise, optimizer=None).fit(A, y - y.mean())
    assert REFERENCE.gp_predict(K, K_star, y, noise) == pytest.approx(y.mean() + model.predict(B))


@needs_shared
def test_a_zero_prior_mean_on_the_original_data():
    (train, y), (test, measured) = (
        REFERENCE.read_binding(SHARED / "data" / "pca_gp" / f"{part}_data_gp.txt")
        for part in ("training", "test")
    )
    A, B = (REFERENCE.kmer_counts(each, [1, 2, 3]) for each in (train, test))
    K, K_star = REFERENCE.rbf_kernel(A, A, 5), REFERENCE.rbf_kernel(B, A, 5)
    mistake = next(each for each in ASSIGNMENT.solution.mistakes if each.name == "zero-prior-mean")
    mistaken = ASSIGNMENT.solution.modules_of(apply_mistake(mistake, ASSIGNMENT.solution.files))
    error = REFERENCE.rmse(mistaken.gp_predict(K, K_star, y, 0.1), measured)
    assert error == pytest.approx(1.26355, abs=5e-6)


@pytest.mark.parametrize(
    ("data", "gram", "errors"),
    [
        (None, "[[59. 55. ", ("0.29773", "0.50245")),
        pytest.param(SHARED / "data", "[[347. 302. ", ("0.40557", "0.53005"), marks=needs_shared),
    ],
)
def test_the_scripts_print_what_the_rubric_says_and_save_figures(launcher, data, gram, errors):
    assignment = Assignment(COURSE, "pca_gp", data)
    submission = locate(assignment, assignment.solution.files)
    made, printed, failures = run_scripts(launcher, assignment, submission)
    assert not failures
    assert all(made[name].startswith(b"\x89PNG") for name in ("spectra.png", "predictions.png"))
    assert printed.count("RMSE of the reconstruction") == 3
    assert "training (1000, 84), test (100, 84)" in printed
    assert gram in printed
    assert "Gaussian process: {}\nTest RMSE of the training mean: {}".format(*errors) in printed
    assert " against ".join(errors) in assignment.solution.rubric.questions["2c"].model_answer


def test_the_rebuild_script_splits_a_table_whatever_its_order():
    build = runpy.run_path(str(ROOT / "data" / "build_pca_gp.py"))["build"]
    header = "8-mer\t8-mer\tE-score\tMedian\tZ-score\n"
    rows = [f"{''.join(bases)}\tN\t0.1\t1024\t2\n" for bases in product("ACGT", repeat=6)]
    files = build(header + "".join(rows))
    assert files == build(header + "".join(reversed(rows)))
    train, test = (set(files[f"{part}_data_gp.txt"].splitlines()) for part in ("training", "test"))
    assert (len(train), len(test), train & test) == (1000, 100, set())
    assert all(line.endswith("\t10.0000") for line in train | test)
