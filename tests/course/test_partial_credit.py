"""A slip keeps at least half, a missed main idea at most a quarter, and made-up work nothing.

`verify` holds each known mistake to the share that it states. These tests fix the shares.
"""

import pytest

from autograder.course.mistakes import apply_mistake
from autograder.grading.preparing import with_outputs
from autograder.submission.locating import locate
from tests.support import said

SLIPS = {
    "protease": [
        "last-k-left-out",
        "counted-twice-and-finite",
        "projections-not-centred",
    ],
    "bayes_nets": ["prior-changed-in-place"],
    "splice_tree": ["last-position-never-asked", "rows-are-one-list", "gain-rounded"],
    "markov": ["one-symbol-too-many", "last-window-missed", "parameter-file-misspelt"],
    "pca_gp": ["bases-as-agct"],
}
MISSED_IDEAS = {
    "protease": ["all-rows-searched", "label-among-the-features", "absent-term-rescaled"],
    "bayes_nets": ["validation-rows-in-training", "zeros-get-the-chance-of-one"],
    "splice_tree": ["entropy-for-content"],
    "markov": ["followers-equally-likely", "state-never-changes", "percentage-of-time"],
    "pca_gp": ["kernel-as-distance", "no-noise"],
}
TEXTS = [f"{book}.mm.{k}.txt" for book in ("heart.of.darkness", "paradise.lost") for k in "1234"]


def each(table):
    return [(name, mistake) for name, mistakes in table.items() for mistake in mistakes]


def graded(grader, files, *targets):
    return grader.grade(locate(grader.assignment, files), targets)


def with_mistake(assignment, name, files=None):
    mistake = next(each for each in assignment.solution.mistakes if each.name == name)
    return mistake, apply_mistake(mistake, files or assignment.solution.files)


def percent_kept(grader, name):
    mistake, files = with_mistake(grader.assignment, name)
    return graded(grader, files, mistake.target).percent


@pytest.mark.parametrize(("name", "mistake"), each(SLIPS))
def test_a_slip_keeps_at_least_half(grader_of, name, mistake):
    assert 50 <= percent_kept(grader_of(name), mistake) < 100


@pytest.mark.parametrize(("name", "mistake"), each(MISSED_IDEAS))
def test_a_missed_main_idea_keeps_at_most_a_quarter(grader_of, name, mistake):
    assert percent_kept(grader_of(name), mistake) <= 25


def test_a_misspelt_file_is_named_and_keeps_half_beside_a_wrong_sampler(grader_of):
    grader = grader_of("markov")
    _, files = with_mistake(grader.assignment, "one-symbol-too-many")
    _, files = with_mistake(grader.assignment, "parameter-file-misspelt", files)
    result = graded(grader, files, "generate_HMM_sequence", "run_analyze_sequence")
    assert result.percent == 50
    assert "HMM.parameter.txt" in said(result, "run_analyze_sequence")


def test_a_pca_whose_projections_are_wrong_in_an_unknown_way_keeps_its_proportions(grader_of):
    grader = grader_of("protease")
    files = dict(grader.assignment.solution.files)
    files["naive_bayes.py"] += b"""
def pca(X, k, right=pca):
    return right(X, k)[0] ** 3, right(X, k)[1]
"""
    assert graded(grader, files, "pca").percent == 50


def texts_made_with(grader, mistake):
    assignment = grader.assignment
    _, files = with_mistake(assignment, mistake)
    return with_outputs(grader.launcher, assignment, files).files


def test_texts_from_a_wrong_sampler_keep_their_source_and_order(grader_of):
    grader = grader_of("markov")
    result = graded(grader, texts_made_with(grader, "followers-equally-likely"), *TEXTS)
    assert min(row.score for row in result.rows) == 0.75


def test_texts_from_a_wrong_table_do_not_blame_the_provided_code(grader_of):
    grader = grader_of("markov")
    result = graded(grader, texts_made_with(grader, "followers-shared"), *TEXTS)
    assert result.score < 8
    assert "text-too-short" not in {row.mistake for row in result.rows}


@pytest.mark.parametrize(
    "made_up",
    [
        lambda book: book[3000:4000],
        lambda book: book[:1000],
        lambda book: book[3000:3500],
        lambda book: book[:100] * 10,
        lambda book: " ".join(book[start : start + 100] for start in range(500, 10_500, 1000)),
        lambda book: book[4000:3000:-1],
        lambda book: "the " * 250,
        lambda book: "e" * 1000,
    ],
    ids=["pasted", "opening", "half", "repeated", "cuttings", "backwards", "a word", "a letter"],
)
def test_texts_that_no_model_made_get_nothing(grader_of, made_up):
    grader = grader_of("markov")
    data, tidy = grader.assignment.data, grader.assignment.provided.tidy
    files = {name: made_up(tidy(data.texts[f"{name[:-9]}.txt"])).encode() for name in TEXTS}
    # With both texts of order 4, the grader could take these for work on other books.
    del files["paradise.lost.mm.4.txt"]
    assert graded(grader, files, *TEXTS).score == 0
