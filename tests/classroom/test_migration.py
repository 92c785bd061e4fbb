"""Folders that versions 0.3.0 and 0.4.0 wrote, for made-up students of the one-function course.

The first was at /made-up/results, with --policy rules.toml and a roster. Ann is a day late, and Bo
has an override. Bo's, Cy's and Di's marks are partly in a copy and a workbook, and Cy gave a PDF.
Ed's rows were deleted after the last run. One of Flo's marks was cleared, Gus changed his answers
after they were marked, Hal has left the download, and Ivy handed in nothing.
"""

import zipfile
from pathlib import Path

import pytest

from autograder.classroom.marking.adjustments import Staff
from autograder.classroom.run import open_class, run_class
from autograder.classroom.settings import Options
from autograder.errors import Refused
from tests.classroom.support import (
    PARTLY,
    enter_marks,
    gradebook,
    marks_of,
    reword,
    rows_of,
    save_rows,
    work,
    zipped,
)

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
    Staff(cohort, "Ann").mark(["cy"], "Q1b", full=True)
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


def test_it_opens_without_its_download(gc, out, files):
    before = figures(out)
    run_class(Options("gc", None, out, course=gc.course.root)).cohort.close()
    assert figures(out) == before
    assert [path.read_bytes() for path in out.glob("written/files/*")] == [files["cy/answers.pdf"]]


@pytest.fixture
def newer(tmp_path, out):
    """A folder of 0.4.0, with a decision of every kind. Its course then gets other checks."""
    with zipfile.ZipFile(FIXTURE.with_name("results-0.4.0.zip")) as archive:
        archive.extractall(tmp_path)
    (tmp_path / "results").rename(out)
    source = out / "course/solutions/gc"
    reword(source / "checks/test_hidden.py", '"gattacagcg", returns=0.5', '"GC-", returns=1')
    reword(source / "composition.py", "len(sequence)", 'len(sequence.strip("-"))')
    reword(source / "rubric.toml", '2, text = "Names a mechanism."', '1, text = "Says how."')
    reword(source / "rubric.toml", '1, text = "Gives the share at rest."', '2, text = "At rest."')
    reword(source / "rubric.toml", ', answers = ["p1c_share"]', "")
    reword(source / "assignment.toml", "answers.p1c_share", "# ")
    reword(source / "answers.toml", "p1c_share", "# ")
    return tmp_path / "download.zip"


@pytest.mark.parametrize("gives_download", [True, False])
def test_a_folder_of_0_4_keeps_every_total_and_decision(out, newer, gives_download):
    before, upload = figures(out), (out / "canvas_upload.csv").read_bytes()
    for _ in range(2):
        opened = run_class(Options("gc", newer, out)).cohort if gives_download else open_class(out)
        with opened as cohort:
            assert (figures(out), cohort.errors) == (before, [])
            assert (out / "canvas_upload.csv").read_bytes() == upload
            assert cohort.standing("1").would_move == gives_download
            assert cohort.marked("2", "Q1b").comment == "Say why.\nClose."
            assert cohort.team("13") == ["12", "13"]
        (out / ".state.sqlite").unlink()
    reports = "".join(path.read_text() for path in out.glob("reports/*"))
    for words in ("Appeal upheld", "Only the case", "Mind the case", "A talk", "Field course"):
        assert words in reports


def test_its_decisions_are_about_the_old_work_and_outlast_a_regrade(out, newer):
    with zipfile.ZipFile(newer) as old:
        files = {name: old.read(name) for name in old.namelist()}
    files |= work("examplehal_8_80_") | {"exampleann_LATE_1_10_composition.py": PARTLY}
    newer.write_bytes(zipped(files))
    with run_class(Options("gc", newer, out, regrade=True)).cohort as cohort:
        assert cohort.marked("6", "Q1c").points == 1  # its final answer is no longer asked for
        assert [bool(cohort.standing(each).lapses) for each in ("1", "8")] == [True, True]
        assert [cohort.standing(each).total for each in ("2", "3", "10")] == [6.5, 8, 4.5]


def test_a_folder_of_0_4_that_has_lost_its_log_stops(out, newer):
    (out / "decisions.sqlite").unlink()
    for _ in range(2):
        with pytest.raises(Refused, match="--start-afresh"):
            run_class(Options("gc", newer, out))
    options = Options("gc", newer, out, course=out / "course", start_afresh=True)
    with run_class(options).cohort as cohort:
        assert (cohort.standing("12").total, cohort.standing("8").total) == (10, None)


def test_without_its_cache_its_overrides_wait_to_be_kept(out, newer):
    (out / ".state.sqlite").unlink()
    with run_class(Options("gc", newer, out)).cohort as cohort:
        assert cohort.standing("2").lapses and cohort.marked("2", "Q1b").points == 2


@pytest.mark.parametrize("has_cache", [True, False])
def test_a_folder_of_0_5_keeps_the_marks_of_answers_that_are_read_anew(tmp_path, out, has_cache):
    """Each has a notebook beside their answers. Bo's marks are from a sheet, and Cy tried twice."""
    with zipfile.ZipFile(FIXTURE.with_name("results-0.5.0.zip")) as archive:
        archive.extractall(out)
    before, rows = figures(out), rows_of(out / "marks.csv")
    if not has_cache:
        (out / ".state.sqlite").unlink()
    for _ in range(2):
        with run_class(Options("gc", None, out)).cohort as cohort:
            assert cohort.marked("ann", "Q1b").who == "A made-up marker"
            if has_cache:
                assert figures(out) == before and len(rows_of(out / "marks.csv")) == len(rows)
            else:  # which attempt the others' marks were of cannot be told, so they wait
                assert figures(out)["ann"] == before["ann"] and cohort.marked("cy", "Q1b").earlier
        (out / ".state.sqlite").unlink()
