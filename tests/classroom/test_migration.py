"""A folder that version 0.3.0 wrote, for made-up students of the one-function course.

It was at /made-up/results, with --policy rules.toml and a roster. Ann is a day late, and Bo has an
override. Bo's, Cy's and Di's marks are partly in a copy and a workbook, and Cy handed in a PDF.
Ed's rows were deleted after the last run. One of Flo's marks was cleared, Gus changed his answers
after they were marked, Hal has left the download, and Ivy handed in nothing.
"""

import zipfile
from pathlib import Path

import pytest

from autograder.classroom.marking import actions
from tests.classroom.support import enter_marks, gradebook, marks_of, rows_of, save_rows, work

FIXTURE = Path(__file__).with_name("results-0.3.0.zip")


@pytest.fixture
def files(tmp_path, out):
    """The download. The results are then in `out`."""
    with zipfile.ZipFile(FIXTURE) as archive:
        archive.extractall(tmp_path)
    (tmp_path / "results").rename(out)
    with zipfile.ZipFile(tmp_path / "download.zip") as download:
        return {name: download.read(name) for name in download.namelist()}


def figures(out):
    titles = ("status", "score", "written", "late_penalty", "total", "Q1b", "Q1c")
    return {student: [row[title] for title in titles] for student, row in gradebook(out).items()}


def test_it_opens_whole(run, out, files):
    before = figures(out)
    cohort = run(files)
    assert (figures(out), cohort.errors, cohort.snapshot.moves) == (before, [], [])
    assert marks_of(cohort)["bo", "Q1b"] == (1.5, "Très bien, but why?")
    assert marks_of(cohort)["bo", "Q1c"] == (1, "From a copy")
    assert any("(flo) had the mark 1, which was cleared" in notice for notice in cohort.notices)
    actions.mark(cohort, "Ann", ["cy"], "Q1b", full=True)
    for name in ("marks.csv", "second marker.csv", ".state.sqlite"):
        cohort.close()
        (out / name).unlink()
        cohort = run(files)
        assert cohort.errors == [] and cohort.standing("cy").total == 9
        assert figures(out) | {"cy": before["cy"]} == before

    for student in ("gus", "hal"):  # as they were when they were marked
        answers = f"## 1b (3 points)\nAnswer {student}.\n## 1c (1 point)\nGenome {student}.\n"
        files |= work(f"{student}/", write_up=answers.encode())
    cohort = run(files)
    assert [cohort.standing(student).total for student in ("gus", "hal")] == [10, 10]


def test_its_sheets_are_enough(run, out, files):
    before = figures(out)
    (out / ".state.sqlite").unlink()
    run(files, policy=out / "rules.toml")
    del before["hal"]  # whose name only the cache knew
    assert figures(out) == before


def test_a_mark_typed_since_counts_and_a_new_pdf_is_seen(run, out, files):
    enter_marks(out, {("flo", "Q1c"): 0.5})
    cohort = run(files | {"cy/answers.pdf": b"%PDF-1.4 another"})
    assert [cohort.standing(student).total for student in ("flo", "cy")] == [9.5, None]


@pytest.mark.parametrize("column", ["student", "question"])
def test_a_sorted_column_gives_nobody_anothers_marks(run, out, files, column):
    before, rows = figures(out), rows_of(out / "marks.csv")
    values = sorted((row[column] for row in rows), reverse=True)
    save_rows(out / "marks.csv", [r | {column: v} for r, v in zip(rows, values, strict=True)])
    (problem,) = run(files).errors
    assert "sorted alone" in problem and figures(out) == before
