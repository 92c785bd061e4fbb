"""The references of bayes_nets against known answers and other libraries, and its loader."""

import sys
from functools import cache
from itertools import combinations, product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.model_selection import PredefinedSplit, cross_val_score
from sklearn.naive_bayes import BernoulliNB, CategoricalNB

from autograder.course.assignment import Assignment
from tests.support import COURSE, ROOT

DATA = ROOT / "data" / "bayes_nets"
HEADER, *ROWS = (DATA / "cancer_train.csv").read_text().splitlines()[:41]
CLEAN = "\n".join([HEADER, *ROWS, ""])
seeds = st.integers(0, 2**32).map(np.random.default_rng)


@cache
def ours():
    return Assignment(COURSE, "bayes_nets").solution.reference


def tumours(part):
    return ours().read_tumours(DATA / f"cancer_{part}.csv")


def table(rng, levels=4):
    """Rows 0 to 5 put both classes in each of three folds."""
    t = np.concatenate([[0, 1] * 3, rng.integers(0, 2, 24)])
    return rng.integers(1, levels + 1, (30, 3)), t


@pytest.mark.parametrize(
    ("variable", "evidence", "known"),
    [
        ("a", {"x": 1}, 0.013156),
        ("a", {"x": 1, "s": 1}, 0.012185),
        ("a", {"x": 1, "s": 0}, 0.015294),
        ("d", {}, 0.435971),
        ("a", {"s": 1}, 0.01),
    ],
)
def test_known_answers_of_the_clinic(variable, evidence, known):
    assert ours().query(variable, evidence) == pytest.approx(known, abs=5e-7)


def test_the_joint_sums_to_one():
    everyone = (dict(zip("astlbexd", row, strict=True)) for row in product((0, 1), repeat=8))
    assert sum(map(ours().joint, everyone)) == pytest.approx(1)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.skipif(sys.version_info >= (3, 15), reason="pgmpy does not install there")
def test_queries_agree_with_pgmpy():
    from pgmpy.factors.discrete import TabularCPD
    from pgmpy.inference import VariableElimination
    from pgmpy.models import DiscreteBayesianNetwork

    tables = {
        "a": [0.01],
        "s": [0.5],
        "ta": [0.01, 0.05],
        "ls": [0.01, 0.1],
        "bs": [0.3, 0.6],
        "etl": [0, 1, 1, 1],
        "xe": [0.05, 0.98],
        "deb": [0.1, 0.8, 0.7, 0.9],
    }
    net = DiscreteBayesianNetwork([(parent, key[0]) for key in tables for parent in key[1:]])
    for (name, *parents), ones in tables.items():
        rows = [1 - np.array(ones), ones]
        net.add_cpds(TabularCPD(name, 2, rows, parents or None, [2] * len(parents) or None))
    inference, rng = VariableElimination(net), np.random.default_rng(0)
    for count in [*range(8)] * 4:
        patient = dict(zip("astlbexd", rng.integers(0, 2, 8).tolist(), strict=True))
        patient["e"] = patient["t"] | patient["l"]
        variable, *others = rng.permutation(list(patient)).tolist()
        evidence = {name: patient[name] for name in others[:count]}
        theirs = inference.query([variable], evidence, show_progress=False).values[1]
        assert ours().query(variable, evidence) == pytest.approx(theirs)


@given(seeds, st.sampled_from([1, 6, 3000]))
def test_the_spam_filter_agrees_with_scikit_learn(rng, words):
    # The first four emails keep every estimate off 0 and 1.
    X = np.vstack([np.tile([[0], [1]], (2, words)), rng.integers(0, 2, (9, words))])
    t, new = np.array([0, 0, 1, 1, *rng.integers(0, 2, 9)]), rng.integers(0, 2, (5, words))
    theirs = BernoulliNB(alpha=0, force_alpha=True).fit(X, t)
    pi, theta = ours().fit_mle(X, t)
    w0, w = ours().log_odds_weights(pi, theta)
    np.testing.assert_allclose(theta, np.exp(theirs.feature_log_prob_))
    assert ours().spam_probability(pi, theta, new) == pytest.approx(theirs.predict_proba(new)[:, 1])
    assert w0 + new @ w == pytest.approx(np.diff(theirs.predict_joint_log_proba(new))[:, 0])


@given(seeds, st.floats(0.01, 100), st.integers(4, 9))
def test_the_posterior_predictive_agrees_with_scikit_learn(rng, alpha, levels):
    (X, t), gamma = table(rng), rng.uniform(0.1, 9, 2)
    prior = (np.bincount(t) + gamma) / (len(t) + gamma.sum())
    theirs = CategoricalNB(alpha=alpha / levels, class_prior=prior, min_categories=levels)
    new = rng.integers(1, levels + 1, (8, 3))
    classify = ours().train_naive_bayes(X, t, "bayes", alpha, gamma, levels)
    assert classify(new) == pytest.approx(theirs.fit(X - 1, t).predict_proba(new - 1))


@given(seeds, st.sampled_from(["mle", "bayes"]))
def test_a_missing_value_is_left_out_of_its_own_feature_only(rng, mode):
    X, t = table(rng)
    X[6:][rng.random((24, 3)) < 0.3] = -1
    gamma, known = np.array([2.0, 0.5]), X[:, 0] != -1
    new = np.array([[X[0, 0], -1, -1], [-1, -1, -1]])
    whole = ours().train_naive_bayes(X, t, mode, 3.0, gamma, 4)(new)
    alone = ours().train_naive_bayes(X[known, :1], t[known], mode, 3.0, gamma, 4)(new[:, :1])
    # Posterior over prior is the likelihood, up to a constant.
    ratios = [p[0] / p[1] / (p[0] / p[1]).sum() for p in (whole, alone)]
    assert ratios[0] == pytest.approx(ratios[1])
    sizes = np.bincount(t) + gamma * (mode == "bayes")
    assert whole[1] == pytest.approx(sizes / sizes.sum())


@pytest.mark.parametrize("seed", range(5))
def test_cross_validation_agrees_with_scikit_learn(seed):
    rng = np.random.default_rng(seed)
    X, t = table(rng)
    folds, alphas = np.array([0, 0, 1, 1, 2, 2, *rng.integers(0, 3, 24)]), [0.37, 11.3]
    models = [CategoricalNB(alpha=alpha / 4, min_categories=4) for alpha in alphas]
    theirs = [1 - cross_val_score(m, X - 1, t, cv=PredefinedSplit(folds)).mean() for m in models]
    assert ours().cross_validate(X, t, alphas, folds, np.zeros(2), 4) == pytest.approx(theirs)


def test_the_tumours_are_those_described():
    (train, _), (test, _) = parts = tumours("train"), tumours("test")
    X, t = (np.concatenate(halves) for halves in zip(*parts, strict=True))
    assert (train.shape, test.shape, t.sum()) == ((466, 9), (233, 9), 241)
    assert (X == -1).sum(axis=0).tolist() == [0, 0, 0, 0, 0, 16, 0, 0, 0]


def test_every_cut_into_ranges_is_within_the_allowed_loss():
    X, t = (np.concatenate(pair) for pair in zip(tumours("train"), tumours("test"), strict=True))

    def error(cuts):
        binned = np.where(X == -1, -1, np.digitize(X, [1, *cuts]))
        folds = np.arange(len(t)) % 5
        return ours().cross_validate(binned, t, [1.0], folds, np.ones(2), len(cuts) + 1)[0]

    worst = max(error(cuts) for n in range(1, 10) for cuts in combinations(range(2, 11), n))
    assert worst < error(range(2, 11)) + 0.05


def load(folder, content):
    (folder / "t.csv").write_bytes(content.encode() if isinstance(content, str) else content)
    return [part.tolist() for part in ours().read_tumours(folder / "t.csv")]


def each_row(change):
    return "\n".join(change(line.split(",")) for line in CLEAN.splitlines())


UNTIDY = {
    "byte-order mark and CRLF": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "bare CR": CLEAN.replace("\n", "\r"),
    "no header": "\n".join(ROWS),
    "other names": "\n".join(["id,label," + ",".join(f"V{d}" for d in range(9)), *ROWS]),
    "title and empty rows": "Tumours, Zürich 1992\n\n" + CLEAN.replace("\n", "\n,,,,,,,,,,\n\n"),
    "cp1252 title": ("Zürich\n" + CLEAN).encode("cp1252"),
    "semicolons": CLEAN.replace(",", ";"),
    "tabs, in capitals": CLEAN.replace(",", "\t").upper(),
    "spaces": CLEAN.replace(",", "   "),
    "quotes": each_row(lambda cells: ", ".join(f'"{cell}"' for cell in cells)),
    "trailing separator": CLEAN.replace("\n", ",\n"),
    "decimal commas": "\n".join(row.replace(",", ",0;") for row in ROWS),
    "numbered columns": "\n".join([",".join(map(str, range(11))), *ROWS]),
    "exponents": "\n".join(row.replace(",", ".0e+00,") for row in ROWS),
    "question marks": CLEAN.replace("-1", "?"),
    "empty cells": CLEAN.replace("-1", ""),
    "columns reversed": each_row(lambda cells: ",".join(cells[::-1])),
    "a further column": each_row(lambda cells: ",".join(["note", *cells])),
}


@pytest.mark.parametrize("name", UNTIDY)
def test_an_untidy_file_reads_like_the_clean_one(tmp_path, name):
    table = np.array([row.split(",") for row in ROWS], dtype=int)
    assert (table == -1).any()
    assert load(tmp_path, UNTIDY[name]) == [table[:, 2:].tolist(), table[:, 1].tolist()]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (CLEAN.encode("utf-16"), "UTF-16"),
        (HEADER, "both benign"),
        (CLEAN.replace("1000025,0,", "1000025,2,"), "line 2: Malignant is '2'"),
        (CLEAN.replace("1000025,0,5", "1000025,0,11"), "line 2: ClumpThickness is '11'"),
        (CLEAN.replace("1000025,0,5", "1000025,0,five"), "line 2: ClumpThickness is 'five'"),
        (CLEAN.replace("1000025,0,5", "1000025,0,5.5"), "line 2: ClumpThickness is '5.5'"),
        (CLEAN.replace("1000025,0,5", "1000025,0"), "line 2: 11 columns are needed, not 10"),
        (CLEAN.replace("1000025,0,5", "1000025,0,5,5"), "line 2: 11 columns are needed, not 12"),
        ("\n".join(row.rpartition(",")[0] + "," for row in ROWS), "Mitoses is missing in every"),
        (CLEAN.replace("CellSize,", ""), "line 1: the header has no column CellSize"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_bad_file_is_refused_with_its_cause(tmp_path, content, cause):
    with pytest.raises(ValueError, match=cause):
        load(tmp_path, content)


def test_a_first_row_with_many_gaps_is_not_taken_for_a_title(tmp_path):
    X, t = load(tmp_path, "\n".join(["7,1,3" + ",?" * 8, *ROWS]))
    assert (X[0], t[0]) == ([3] + [-1] * 8, 1)
