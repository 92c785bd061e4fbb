"""Mistakes that no mistakes.toml lists: each gets a true hint, in a kit too, and a fair share."""

import pytest

from autograder.course.mistakes import Mistake, apply_mistake
from autograder.evidence.observations import observations_of
from autograder.feedback.kit_hints import KitHints, WorkedOutHints
from autograder.grading.results import make_result
from autograder.result import Status
from autograder.submission.locating import locate


def graded(grader, target, *edits):
    """The rows of full grading, and the failed ones of a kit."""
    assignment = grader.assignment
    mistake = Mistake(name="", target=target, hint="", edits=list(edits))
    work = locate(assignment, apply_mistake(mistake, assignment.solution.files))
    with grader.judged(work, [target, *assignment.manifest.parts_of(target)]) as judging:
        rows = make_result(judging, judging.in_order, grader.values).rows
        public = [each for each in judging.in_order if not each.check.hidden]
        stored = WorkedOutHints(grader.values).written(observations_of(public))
        in_kit = make_result(judging, public, KitHints.read(stored)).rows
    own = [row for row in rows if row.target == target]
    return own, [row for row in in_kit if row.status is Status.FAILED]


def share(rows):
    return sum(row.score for row in rows) / sum(row.max_score for row in rows)


@pytest.mark.parametrize(
    ("name", "target", "old", "new", "words"),
    [
        ("protease", "posterior", "(ill + healthy)", "ill + healthy", "brackets"),
        ("protease", "posterior", "    ill =", "    positives += 1\n    ill =", "1 higher"),
        ("protease", "fit", "(ones + alpha)", "ones + alpha", "brackets"),
        ("protease", "log_scores", "np.log(prior)", "np.log(prior[::-1])", "`prior`"),
        ("pca_gp", "covariance", "(n - 1)", "(n + 1)", "subtracted is added"),
        ("pca_gp", "gp_predict", "K + noise", "K - noise", "added is subtracted"),
        ("splice_tree", "evaluate", "ratio(tp, tp + fp)", "ratio(tp, tp + fn)", "sensitivity"),
        ("splice_tree", "evaluate", "ratio(tp + tn, ", "ratio(tp + fp, ", "called positive"),
    ],
)
def test_a_slip_is_named_and_keeps_half(grader_of, name, target, old, new, words):
    rows, in_kit = graded(grader_of(name), target, (old, new))
    assert 0.495 < share(rows) < 1
    for hints in ({row.hint for row in each if row.hint} for each in (rows, in_kit)):
        assert hints and all(words in hint for hint in hints)


def test_places_left_at_zero_are_pointed_out_and_keep_nothing(grader_of):
    edit = "return scores", "return np.where([0, 1], scores, 0)"
    rows, in_kit = graded(grader_of("protease"), "log_scores", edit)
    assert share(rows) == 0 and "it is 0" in in_kit[0].hint


def test_a_known_mistake_is_found_although_an_edge_case_is_treated_apart(grader_of):
    guard = "    if not (yes_pos + yes_neg and no_pos + no_neg):\n        return 0\n    remainder ="
    edits = ("    remainder =", guard), ("entropy(len(positives), len(negatives))", "1")
    rows, in_kit = graded(grader_of("splice_tree"), "information_gain", *edits)
    assert {row.mistake for row in rows + in_kit if row.hint} == {"root-entropy-is-one"}


def test_a_mistake_that_would_spoil_other_pieces_is_not_blamed_for_one(grader_of):
    edit = "ratio(tn, tn + fp)", "ratio(tp, tp + fn)"  # half of "measures-exchanged"
    rows, in_kit = graded(grader_of("splice_tree"), "evaluate", edit)
    assert not any(row.mistake for row in rows + in_kit)
    assert 'belongs in result["sensitivity"]' in in_kit[0].hint


def test_a_constant_keeps_nothing_although_a_typical_slip_gives_it(grader_of):
    edit = "taken = np.arange(n)", "taken = np.arange(2)"
    assert share(graded(grader_of("protease"), "birthday_probability", edit)[0]) == 0


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("max_depth == 0", "max_depth == 1", "is a leaf, but should ask “is position 9 G?”"),
        ("max_depth == 0", "max_depth == -1", "asks a question, but should be a leaf"),
    ],
)
def test_a_leaf_and_a_question_are_called_so(grader_of, old, new, words):
    _, in_kit = graded(grader_of("splice_tree"), "build_tree", (old, new))
    assert any(words in row.message for row in in_kit)


@pytest.mark.parametrize(
    ("name", "target", "old", "new"),
    [
        (
            "pca_gp",
            "plot_predictions",
            "scatter(measured, predicted, s=16",
            "plot(measured, predicted",
        ),
        ("splice_tree", "plot_logo", "bottom += height", "bottom = height"),
    ],
)
def test_a_figure_that_misleads_fails_in_a_kit_too(grader_of, name, target, old, new):
    rows, in_kit = graded(grader_of(name), target, (old, new))
    assert in_kit and 0.495 < share(rows) <= 0.75


def test_markers_may_come_from_plot(grader_of):
    edit = "scatter(measured, predicted, s=16", 'plot(measured, predicted, "."'
    assert share(graded(grader_of("pca_gp"), "plot_predictions", edit)[0]) == 1
