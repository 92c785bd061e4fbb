"""How bayes_nets marks work that its own folder does not describe."""

import pytest

from autograder.errors import Refused
from autograder.grading.preparing import run_scripts
from autograder.submission.locating import locate
from tests.support import ROOT, lost, said

NAME = "bayes_nets"
SOURCE = ROOT / "solutions" / NAME
PARTS = {"asia.py": "joint", "spam.py": "log_odds_weights", "cancer.py": "train_naive_bayes"}
BROKEN_PARTS = {
    "wrong": "right = {0}\ndef {0}(*given):\n    return right(*{1})",
    "stub": "def {0}(*given):\n    raise NotImplementedError",
}
WRONG_ARGUMENTS = {
    "joint": '[given[0] | {"s": 1}]',
    "log_odds_weights": "(0.5, given[1])",
    "train_naive_bayes": "(*given[:3], 99.0, *given[4:])",
}


def hints(result):
    return {row.target: row.mistake for row in result.rows if row.mistake}


def solution(style):
    return {file: (SOURCE / "correct" / style / file).read_bytes() for file in PARTS}


def edited(files, file, *edits):
    text = files[file].decode()
    for old, new in edits:
        assert old in text
        text = text.replace(old, new)
    return files | {file: text.encode()}


@pytest.mark.parametrize("how", BROKEN_PARTS)
def test_a_broken_part_costs_only_itself(grade_changed, how):
    # The reference's other two callers use their parts, but its spam_probability does not.
    spam = edited(solution("vectorised"), "spam.py", ("pi=pi, theta=theta", "pi, theta"))
    callers = {"spam.py": spam["spam.py"]}
    append = {f: BROKEN_PARTS[how].format(part, WRONG_ARGUMENTS[part]) for f, part in PARTS.items()}
    assert lost(grade_changed(NAME, append, callers)) == set(PARTS.values())


def test_a_wrong_caller_still_loses_beside_a_wrong_part(grade_changed):
    edits = ("== 0] = prior", "== 0] = 1"), ("X[kept], t[kept]", "X, t")
    files = edited({"cancer.py": (SOURCE / "cancer.py").read_bytes()}, "cancer.py", *edits)
    assert lost(grade_changed(NAME, replace=files)) == {"train_naive_bayes", "cross_validate"}


def test_weights_that_underflow_do_not_cost_their_caller(grade_changed):
    product = "np.diff(absent.sum(axis=1))[0]", "np.log(np.exp(absent[1] - absent[0]).prod())"
    result = grade_changed(NAME, replace=edited(solution("vectorised"), "spam.py", product))
    assert lost(result) == {"log_odds_weights"}
    assert hints(result) == {"log_odds_weights": "w0-is-the-log-of-a-product"}


def test_a_feature_that_a_class_never_shows_still_gets_its_prior(grade_changed):
    skipped = "    def classify(", "    theta = np.where(observed, theta, 1)\n    def classify("
    files = edited({"cancer.py": (SOURCE / "cancer.py").read_bytes()}, "cancer.py", skipped)
    assert lost(grade_changed(NAME, replace=files)) == {"train_naive_bayes"}


def test_mistakes_in_another_style_get_their_hints(grade_changed):
    files = solution("beginner_loops")
    files = edited(files, "asia.py", ("return top / bottom", "return top"))
    files = edited(
        files,
        "spam.py",
        ("/ sizes[c]", "/ len(labels)"),
        ("math.log10(1 - theta[c][d])", "0"),
        ("w0 += math.log(1 - p) - math.log(1 - q)", "pass"),
    )
    files = edited(
        files,
        "cancer.py",
        (" and rows[n][d] != -1", ""),
        ("elif row[d] > 0:", "else:"),
        ('plt.title("My cross-validation")', ""),
    )
    assert hints(grade_changed(NAME, replace=files)) == {
        "query": "not-divided-by-evidence",
        "fit_mle": "divided-by-all-emails",
        "spam_probability": "absent-words-ignored",
        "log_odds_weights": "w0-is-only-the-prior",
        "train_naive_bayes": "missing-in-denominator",
        "bin_features": "missing-gets-a-bin",
        "plot_cross_validation": "axis-unlabelled",
    }


def test_unlisted_mistakes_are_not_taken_for_known_ones(grade_changed):
    files = edited(solution("vectorised"), "asia.py", ("[1 - p, p]", "[1 - p, 0.9 * p]"))
    files = edited(files, "spam.py", ("members[:, 1]", "members[:, 0]"))
    edits = ("all(axis=1)", "any(axis=1)"), ("(alphas), errors,", "(alphas), errors**2,")
    result = grade_changed(NAME, replace=edited(files, "cancer.py", *edits))
    assert lost(result) >= {"joint", "fit_mle", "train_naive_bayes", "plot_cross_validation"}
    assert not hints(result)


@pytest.mark.parametrize(
    ("bins", "levels", "complaint"),
    [
        ("X", 10, None),
        ("(X + 1) // 2", 5, None),
        ("1 + (X > 1)", 2, None),
        ("X * 0 + 1", 1, "65.5% of held-out"),
        ("np.where(np.arange(9) == 1, X, 1)", 10, "92.1% of held-out"),
        ("np.random.randint(1, 3, X.shape)", 2, "equal values belong in the same bin"),
        ("X", 9, "10 became 10"),
    ],
)
def test_a_binning_is_judged_by_what_it_keeps(grade_changed, bins, levels, complaint):
    design = f"def bin_features(X):\n    return np.where(X == -1, -1, {bins}), {levels}"
    result = grade_changed(NAME, {"cancer.py": design}, {"asia.py": None, "spam.py": None})
    assert ("bin_features" in lost(result)) == bool(complaint)
    assert (complaint or "") in said(result, "bin_features")


def test_a_tie_survives_rounding_in_logs(grade_changed):
    above_half = ("model(X[out]).argmax(axis=1)", "(model(X[out])[:, 1] > 0.5)")
    files = edited(solution("vectorised"), "cancer.py", above_half)
    assert not lost(grade_changed(NAME, replace=files))


def test_bad_data_is_refused_and_costs_no_marks(grade_changed, tmp_path):
    for name in ("cancer_train.csv", "cancer_test.csv"):
        text = (ROOT / "data" / NAME / name).read_text()
        (tmp_path / name).write_text(text.replace("1000025,0,5", "1000025,4,5"))
    with pytest.raises(Refused, match="line 2: Malignant is '4'"):
        grade_changed(NAME, data=tmp_path)


def test_the_scripts_print_the_rubrics_figures_and_save_the_plot(launcher, grader_of):
    assignment = grader_of(NAME).assignment
    work = locate(assignment, assignment.solution.files)
    made, printed, failures = run_scripts(launcher, assignment, work)
    assert not failures
    assert made["cross_validation.png"].startswith(b"\x89PNG")
    for figure in ("0.013156", "w0 = -0.2469", "0.9614, true class given probability 0: 3"):
        assert figure in printed
    assert "alpha 1 accuracy 0.9828" in " ".join(printed.split())


@pytest.mark.parametrize(
    ("limits", "losers"),
    [("0.03, 0.33", set()), ("0.06, 0.33", set()), ("0.1, 0.4", {"plot_cross_validation"})],
)
def test_limits_may_suit_the_curve_of_the_students_own_bins(grade_changed, limits, losers):
    limited = "    return figure", f"    axes.set_ylim({limits})\n    return figure"
    files = edited({"cancer.py": (SOURCE / "cancer.py").read_bytes()}, "cancer.py", limited)
    assert lost(grade_changed(NAME, replace=files)) == losers
