"""Whole runs, on the one-function course."""

import io
import zipfile
from contextlib import suppress
from types import SimpleNamespace

import pytest

from autograder.classroom.database import locked
from autograder.classroom.made_up import own_code
from autograder.classroom.marking.adjustments import Staff
from autograder.classroom.model.decisions import Setting
from autograder.classroom.outputs import write_outputs
from autograder.classroom.run import RUN_LOCK
from autograder.errors import Refused
from autograder.grading.grader import Grader
from autograder.sandbox.launcher import NO_FORK
from benchmarks.classes import write_class
from tests.classroom.support import (
    PARTLY,
    RIGHT,
    columns,
    enter_marks,
    full_marks,
    gradebook,
    rows_of,
    table,
    work,
    write_course,
    zipped,
)
from tests.support import autograder

CANVAS_EXPORT = """\
Student,ID,SIS User ID,SIS Login ID,Section,Quiz (8),GC content (9),Current Score
,,,,,,Manual Posting,
    Points Possible,,,,,5.00,10.00,(read only)
"Example, Zoë",1,001,ze1,A,4,,80
"Example, Zoë",2,002,ze2,A,4,0.00,80
"=cmd|' /c calc'!A1<script>",3,003,x3,A,4,,80
"Sample, Di",4,004,ds4,A,4,,80
"Sample, Ed",5,005,es5,A,4,EX,80
"Sample, Flo",6,006,fs6,A,4,,80
"Sample, Gus",7,007,gs7,A,4,,80
"""
POLICY = """
due = "2027-03-04 23:59"
time_zone = "UTC"
late_percent_per_day = 10
extension = [{ student = "fs6", due = "2027-03-05 23:59", reason = "Field course" }]
submitted = [{ student = "fs6", at = "2027-03-07 08:00" }]
override = [
    { student = "6", question = "gc_content", points = 4, reason = "Appeal upheld" },
    { student = "4", points = 2.5, reason = "Sent by email" },
]
"""


def test_a_canvas_class_from_download_to_upload(run, out, tmp_path):
    files = work("examplezoe_1_10_") | work("examplezoe_2_20_", PARTLY)
    files |= {"x_3_30_work.zip": b"cut short", "sampledi_4_40_composition.py": b""}
    files |= work("sampleflo_LATE_6_60_", PARTLY) | work("samplegus_LATE_7_70_") | {"?.txt": b"?"}
    (tmp_path / "export.csv").write_text(CANVAS_EXPORT)
    (tmp_path / "rules.toml").write_text(POLICY)
    first = run(files, roster=tmp_path / "export.csv", policy=tmp_path / "rules.toml")
    assert columns(out, "status", "score", "Q1b", "total") == {
        "1": ("graded", "6", "pending", ""),
        "2": ("graded", "1", "pending", ""),
        "3": ("refused", "", "", ""),
        "4": ("empty upload", "", "", "2.5"),
        "5": ("no upload", "", "", ""),
        "6": ("graded", "4", "pending", ""),
        "7": ("graded", "6", "pending", ""),
    }
    assert [s for s in first.students if first.summary(s).mistakes == ["capitals-only"]] == [
        "2",
        "6",
    ]

    enter_marks(out, full_marks("1", "6", "7") | {("2", "Q1b"): (0, "<b>Why?</b>")})
    second = run(files)  # the roster and the policy are remembered
    assert (second.snapshot.graded_now, second.snapshot.reused) == (0, 4)
    upload = table((out / "canvas_upload.csv").read_bytes())
    assert upload[0][4:] == ["Section", "GC content (9)"]
    assert [row[5] for row in upload[1:]] == ["10", "2.5", "6.4"]
    assert gradebook(out)["3"]["name"].startswith("'=")
    assert gradebook(out)["1"]["name"] == "Example, Zoë"

    pages = {p.relative_to(out).as_posix(): p.read_text() for p in out.rglob("*.html")}
    assert not any("<script" in page or "<b>" in page for page in pages.values())
    for words in ("Total: 6.4 of 10", "2 days late: 20% off", "Field course", "Appeal upheld"):
        assert words in pages["reports/6.html"]
    for words in ("?.txt belongs to nobody", "Canvas says late", "not a zip"):
        assert words in pages["index.html"]
    for words in ("Names a mechanism", "Methylated C", "Mutation bias", "Why?"):
        assert words in pages["written/1b.html"]
    assert "either case.</p>" not in pages["reports/2.html"]
    assert "gattacagcg" not in pages["reports/2.html"]
    run(files, published=True)
    assert "either case.</p>" in (out / "reports/2.html").read_text()


def test_moodle_in_english_and_in_german(run, out, tmp_path):
    files = work("Zoë Example_21_assignsubmission_file/")
    run(files)
    assert not (out / "moodle_upload.csv").exists()
    (out / "roster.csv").write_text("name\nZoë Example\n")
    enter_marks(out, full_marks("21"))
    run(files)
    assert table((out / "moodle_upload.csv").read_bytes()) == [
        ["Identifier", "Full name", "Grade", "Last modified (grade)"],
        ["Participant 21", "Zoë Example", "10", "-"],
    ]
    worksheet = (
        "ID,Vollständiger Name,E-Mail-Adresse,Status,Bewertung,Bestwertung,Änderbar,Geändert\n"
        'Teilnehmer/in21,Zoë Example,z@example.org,Abgegeben,,"20,00",Ja,-\n'
        'Teilnehmer/in22,Bo Sample,b@example.org,Keine Abgabe,,"20,00",Ja,-\n'
    )
    (out / "roster.csv").write_text(worksheet)
    run(files)
    assert "out of 20,00" in (out / "index.html").read_text()
    filled = worksheet.replace("Abgegeben,,", "Abgegeben,10,")
    assert table((out / "moodle_upload.csv").read_bytes()) == table(filled.encode())[:2]
    assert gradebook(out)["22"]["status"] == "no upload"


def test_sakai_gets_its_own_grade_file_back(run, out):
    grades = (
        '\ufeff"PS 1","SCORE_GRADE_TYPE"\n""\n'
        "Display ID,ID,Last Name,First Name,grade,Submission date,Late submission\n"
        "901,ae1,Example,Ann,,2027-03-05T10:00:00Z,Late\n902,bs2,Sample,Bo,,,\n"
    )
    files = work("PS 1/Example, Ann(ae1)/Submission attachment(s)/")
    files["PS 1/grades.csv"] = grades.encode()
    run(files)
    enter_marks(out, full_marks("ae1"))
    (out / "policy.toml").write_text(POLICY.split("extension")[0])
    run(files)
    with zipfile.ZipFile(io.BytesIO((out / "sakai_upload.zip").read_bytes())) as archive:
        rows = table(archive.read("PS 1/grades.csv"))
    assert [row[:5] for row in rows[3:]] == [
        ["901", "ae1", "Example", "Ann", "9"],
    ]


def test_a_rerun_grades_what_changed_and_keeps_every_mark(run, out, tmp_path):
    course = write_course(tmp_path / "course")
    files = work("ann/", PARTLY) | work("bo/") | work("cy/")
    run(files | work("di/"), course=course)
    enter_marks(out, full_marks("ann", "bo", "cy", "di"))
    files |= work("ann/") | work("bo/", write_up=b"## 1b\nNew.\n## 1c\nStreptomyces.") | work("ed/")
    second = run(files, course=course)
    assert (second.snapshot.graded_now, second.snapshot.reused) == (3, 2)
    assert columns(out, "status", "Q1b", "Q1c", "total") == {
        "ann": ("graded", "3", "1", "10"),
        "bo": ("graded", "pending", "1", ""),
        "cy": ("graded", "3", "1", "10"),
        "di": ("graded", "3", "1", "10"),
        "ed": ("graded", "pending", "pending", ""),
    }
    assert (second.snapshot.moves[0].label, second.snapshot.moves[0].change[:11]) == (
        "ann",
        "score 1 → 6",
    )
    assert sum(bool(row["mark"]) for row in rows_of(out / "marks.csv")) == 8

    hidden = course / "solutions/gc/checks/test_hidden.py"
    hidden.write_text(hidden.read_text() + "    assert {0.5: 1}[student.call('GA')]\n")
    files |= work(
        "cy/", b"def gc_content(s): return sum(map(s.upper().count, 'GC')) / len(s) - (s == 'GA')"
    )
    assert run(files, course=course).snapshot.graded_now == 5
    assert columns(out, "status", "score", "total")["cy"] == ("grader fault", "", "")


def test_the_same_marks_as_grading_each_alone(run, out, gc, launcher, tmp_path):
    stamp = b'{"assignment": "gc", "data": "other", "practice": false}'
    snoop = f"exec(open({str(tmp_path / 'download/plain/composition.py')!r}).read())\n".encode()
    files = work("plain/") | work("snoop/", snoop) | work("deep/a/b/", PARTLY)
    files |= {"nested.zip": zipped({"a.zip": zipped(work(""))}), "wrong/essay.txt": b"Oops"}
    files |= work("stamped/") | {"stamped/data-stamp.json": stamp}
    files |= {"two/a/composition.py": RIGHT, "two/b/composition.py": PARTLY}
    run(files | work("with/gc/") | work("with/other/", PARTLY), as_zip=False)
    assert gradebook(out)["with"]["score"] == "6"
    cohort = run(files, as_zip=False)
    Staff(cohort, "Ann").withdraw_download(1)
    write_outputs(cohort)
    assert not (out / "reports/with.html").exists()
    paths = sorted((tmp_path / "download").iterdir())
    scores = [("",)] * len(paths)
    for place, path in enumerate(paths):
        with suppress(Refused):
            scores[place] = (f"{Grader(launcher, gc).grade(path).score:g}",)
    assert columns(out, "score") == dict(zip([path.stem for path in paths], scores, strict=True))
    assert scores == [("1",), ("6",), ("6",), ("0",), ("",), ("0",), ("0",)]


def test_a_misspelt_student_in_the_policy_stops_a_run_with_a_roster(run, out):
    out.mkdir()
    (out / "roster.csv").write_text("id\nann\n")
    (out / "policy.toml").write_text(POLICY)
    with pytest.raises(Refused, match="no student fs6"):
        run(work("ann/"))


def test_a_folder_serves_one_run_of_one_assignment(run, out):
    cohort = run(work("ann/"))
    with locked(out / RUN_LOCK, 0), pytest.raises(Refused, match="Another run"):
        run(work("ann/"))
    cohort.log.record("Ann", "", [Setting(option="assignment", value="markov")])
    with pytest.raises(Refused, match="results of markov"):
        run(work("ann/"))
    cohort.store.db.run("PRAGMA user_version = 99")
    with pytest.raises(Refused, match="newer"):
        run(work("ann/"))


def test_a_made_up_class_has_no_two_alike(gc, tmp_path):
    write_class(gc, tmp_path, 12)
    assert len({path.read_bytes() for path in tmp_path.glob("*/composition.py")}) == 12


def test_a_demo_student_has_another_solution_with_the_same_mistake():
    source = "import re\nUNUSED = 1\nBASES = '[GC]'\n"
    source += "def count(s):\n    return len(re.findall(BASES, s))\n"
    source += "def gc_content(s):\n    # BEGIN SOLUTION\n    return count(s{}) / len(s)\n"
    source += "def at_content(s):\n    return 1 - gc_content(s)\n"
    assignment = SimpleNamespace(
        manifest=SimpleNamespace(modules={"dna.py": ["gc_content", "at_content"]}),
        solution=SimpleNamespace(files={"dna.py": source.format(".upper()").encode()}),
    )
    solution = {"dna.py": RIGHT + b"def at_content(s):\n    return 'their own'\n"}
    code = own_code(assignment, {"dna.py": source.format("").encode()}, solution, 7)["dna.py"]
    exec(code, defined := {})
    assert (defined["gc_content"]("GgAT"), defined["at_content"]("")) == (0.25, "their own")
    assert b"UNUSED" not in code and b"SOLUTION" not in code


def test_the_demo_and_then_a_slip_in_its_sheet(gc, out):
    course = ("--course", gc.course.root, "--jobs", 1)
    done = autograder("demo", "gc", "--out", out, *course)
    assert done.returncode == 0 and str(out / "index.html") in done.stdout
    totals = [row["total"] for row in gradebook(out).values()]
    assert (len(totals), sum(map(bool, totals))) == (20, 12)
    enter_marks(out, {("115", "Q1c"): 7})
    done = autograder("class", "gc", out / "made-up-gc.zip", "--out", out, *course)
    assert done.returncode == 2 and "the mark 7 is not between 0 and 1" in done.stdout


def test_a_class_remembers_what_ran_unconfined(run, monkeypatch):
    files, notice = work("ann/"), "With --trust, 1 upload ran unconfined."
    with monkeypatch.context() as machine:
        machine.setenv(NO_FORK, "1")
        with pytest.raises(Refused, match="--trust"):
            run(files)
        assert notice in run(files, trust=True).notices
    assert notice in run(files).notices
    assert notice not in run(files, regrade=True).notices
