"""How the protease assignment marks work that is not among its own samples.

Many functions are changed in each submission, which saves gradings.
"""

import pytest

from autograder.course.assignment import Assignment
from tests.support import COURSE, lost

PROTEASE = Assignment(COURSE, "protease")
MODULE_OF = PROTEASE.manifest.module_of
HINTS = {mistake.name: mistake.hint for mistake in PROTEASE.solution.mistakes}

# Right callers that lean on every part that assignment.toml lists for them.
LEANING = {
    "tests_needed": """
def tests_needed(p, sens, spec, threshold):
    return next(n for n in range(51) if posterior(p, sens, spec, n) > threshold)
""",
    "mutual_information": """
def mutual_information(X, y):
    prior, theta = fit(X, y, 0)
    joint = prior[:, None] * np.array([1 - theta, theta])
    return np.nansum(joint * np.log2(joint / joint.sum(1, keepdims=True) / prior[:, None]), (0, 1))
""",
    "selection_curve": """
def selection_curve(X, y, X_test, y_test, ranking):
    kept = [ranking[: k + 1] for k in range(len(ranking))]
    return [smoothing_curve(X[:, js], y, X_test[:, js], y_test, [0])[0] for js in kept]
""",
}
WRONG_VALUE = {
    "birthday_probability": "right(*given) / 2",
    "posterior": "right(*given) ** 2",
    "fit": "right(*given)[0], right(*given)[1][::-1]",
    "log_scores": "right(*given) + [0, 1.5]",
    "predict": "1 - right(*given)",
    "accuracy": "100 * right(*given)",
    "encode": "right(*given)[::-1]",
    "smoothing_curve": "[1 - each for each in right(*given)]",
}
# smoothing_curve is both a caller and a part, so it has a turn as each.
PARTS = [sorted(set(WRONG_VALUE) - {"smoothing_curve"}), ["smoothing_curve"]]


def changed(name, value):
    return f"def {name}(*given, right={name}):\n    return {value}\n"


@pytest.fixture
def grade(grade_changed):
    def with_sources(sources):
        append = dict.fromkeys(PROTEASE.manifest.modules, "")
        for name, source in sources.items():
            append[MODULE_OF[name]] += f"\n{source}"
        return grade_changed("protease", append)

    return with_sources


def hints(result):
    return {(row.target, row.hint) for row in result.rows if row.mistake}


def test_every_part_is_tried_below():
    listed = {part for parts in PROTEASE.manifest.builds_on.values() for part in parts}
    assert listed == set(WRONG_VALUE) == {name for names in PARTS for name in names}


@pytest.mark.parametrize("names", PARTS, ids=["first parts", "smoothing_curve"])
def test_a_wrong_part_costs_once(grade, names):
    result = grade(LEANING | {name: changed(name, WRONG_VALUE[name]) for name in names})
    assert lost(result) == set(names)


@pytest.mark.parametrize(
    ("error", "names"),
    [
        ("NotImplementedError", set(WRONG_VALUE) - {"smoothing_curve"}),
        ("ValueError", set(WRONG_VALUE)),
    ],
)
def test_parts_that_raise_cost_once(grade, error, names):
    result = grade(LEANING | {name: f"def {name}(*given):\n    raise {error}\n" for name in names})
    assert lost(result) == names


RESTYLED = {
    "pairs-independent": """
def birthday_probability(n):
    return 1 - (364 / 365) ** (n * (n - 1) // 2)
""",
    "one-minus-power": """
def tests_needed(p, sens, spec, threshold):
    healthy, n = 1 - posterior(p, sens, spec, 1), 0
    while max(p, 1 - healthy**n) <= threshold:
        n += 1
    return n
""",
    "absent-features-ignored": """
def log_scores(prior, theta, X):
    return [[np.log(prior[c]) + sum(np.log(theta[c][x == 1])) for c in (0, 1)] for x in X]
""",
    "tie-is-one": "def predict(scores):\n    return [0 if a > b else 1 for a, b in scores]\n",
    "positions-times-eight": """
def cleavage_sites(labels):
    return np.argwhere(labels) * 8 + [3, 4]
""",
    "legend-out-of-order": changed("plot_smoothing", "right(given[0], given[2], given[1])"),
    "nats": """
def mutual_information(X, y):
    entropy = lambda v: -sum(p * np.log(p) for p in np.bincount(v) / len(v) if p)
    return [entropy(x) + entropy(y) - entropy(x + 2 * y) for x in X.T]
""",
    "eigenvector-rows": """
def pca(X, k):
    values, vectors = np.linalg.eig(np.cov(X, rowvar=False))
    order = np.argsort(values)[::-1][:k]
    return (X - X.mean(0)) @ vectors[order].T, values[order] / values.sum()
""",
}


def test_mistakes_in_another_style_get_their_hints(grade):
    targets = {mistake.name: mistake.target for mistake in PROTEASE.solution.mistakes}
    result = grade({targets[name]: source for name, source in RESTYLED.items()})
    assert lost(result) == {targets[name] for name in RESTYLED}
    assert hints(result) == {(targets[name], HINTS[name]) for name in RESTYLED}


def test_unlisted_mistakes_lose_marks_and_are_not_taken_for_known_ones(grade):
    wrong = {
        "birthday_probability": "round(right(*given), 3)",
        "plot_birthday": "right([n + 1 for n in given[0]])",
        "posterior": "right(given[0] / 3, *given[1:])",
        "log_scores": "right(*given) / np.log(2)",
        "encode_windows": "right(*given)[::-1]",
        "extreme_windows": "right(*given)[::-1]",
        "smoothing_curve": "right(given[0][:75], given[1][:75], *given[2:])",
        "plot_smoothing": "right(given[0], given[1], given[2][::-1])",
        "selection_curve": "np.maximum.accumulate(right(*given))",
        "pca": "right(*given)[0], right(*given)[1] ** 2",
        "plot_projection": "right(given[0], np.roll(given[1], 1))",
    }
    result = grade({name: changed(name, value) for name, value in wrong.items()})
    assert lost(result) == set(wrong)
    assert not {row.mistake for row in result.rows if row.mistake}


def test_the_textbooks_solutions_get_full_marks(grade):
    textbook = {
        "birthday_probability": """
def birthday_probability(n):
    import math
    return 1 - math.perm(365, n) / 365**n
""",
        "posterior": """
def posterior(p, sens, spec, n):
    return p * sens**n / (p * sens**n + (1 - p) * (1 - spec) ** n)
""",
        "tests_needed": LEANING["tests_needed"],
        "predict": "def predict(scores):\n    return np.exp(scores).argmax(axis=1)\n",
        "extreme_windows": """
def extreme_windows(scores):
    joint, cut = np.exp(scores), predict(scores) == 1
    return np.where(cut, joint[:, 1], -1).argmax(), np.where(cut, 2, joint[:, 0]).argmin()
""",
    }
    assert not lost(grade(textbook))


def limited(name, limits):
    return changed(name, f"(f := right(*given), f.axes[0].set({limits}))[0]")


@pytest.mark.parametrize("sign", [1, -1])
def test_limits_that_suit_only_the_scripts_data_get_full_marks(grade, sign):
    limits = {
        "plot_birthday": "xlim=(2, 100), ylim=(0, 1)",
        "plot_smoothing": "xlim=(0, 10), ylim=(0.78, 0.91)",
        "plot_projection": f"xlim=({-0.6 * sign}, {1.2 * sign}), ylim=(-1.8, 0.8)",
    }
    assert not lost(grade({name: limited(name, each) for name, each in limits.items()}))


@pytest.mark.parametrize(("pick", "losers"), [("[-1]", set()), (".item()", {"extreme_windows"})])
def test_any_one_of_equally_extreme_rows_will_do(grade, pick, losers):
    source = f"""
def extreme_windows(scores):
    cut = predict(scores) == 1
    highest = np.flatnonzero(cut & (scores[:, 1] == scores[cut, 1].max()))
    lowest = np.flatnonzero(~cut & (scores[:, 0] == scores[~cut, 0].min()))
    return highest{pick}, lowest{pick}
"""
    assert lost(grade({"extreme_windows": source})) == losers


@pytest.mark.parametrize("names", [["Not cut (0)", "Cut (1)"], ["0 - not cut", "1 - cut"]])
def test_class_names_with_their_labels_must_not_be_swapped(grade, names):
    def with_legend(entries):
        value = f"right(*given).axes[0].legend({entries}).figure"
        return grade({"plot_projection": changed("plot_projection", value)})

    assert not lost(with_legend(names))
    swapped = with_legend(names[::-1])
    assert hints(swapped) == {("plot_projection", HINTS["class-names-swapped"])}
