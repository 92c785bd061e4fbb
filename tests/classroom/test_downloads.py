"""Whose each file is, in each system's download. Nothing is graded here."""

import stat
import zipfile
from datetime import UTC, datetime

import pytest

from autograder.classroom.lms.download import read_download
from autograder.classroom.lms.roster import merge, read_roster
from autograder.classroom.tree import open_tree, read_parts
from autograder.course.assignment import Assignment
from autograder.errors import Refused
from tests.classroom.support import PARTLY, RIGHT, work, zipped
from tests.support import COURSE

either_form = pytest.mark.parametrize("as_zip", [True, False], ids=["zip", "folder"])
CODE = {"composition.py": RIGHT}


def contents(path, assignment):
    """The download, and each student's files or the reason why they were refused."""
    found = {}
    with open_tree(path, path / "out") as root:
        download = read_download(root, assignment)
        for student in download.students:
            try:
                parts = student.parts
                found[student.id] = parts and read_parts(parts, assignment.manifest.limits)
            except Refused as refusal:
                found[student.id] = str(refusal)
    return download, found


@either_form
def test_canvas(gc, download_of, as_zip):
    files = {
        "exampleann_11_500_composition.py": PARTLY,
        "exampleann_11_1000_composition-1.py": RIGHT,
        "exampleann_LATE_12_501_composition.py": RIGHT,
        "de_la_müestra_13_502_hw_1_2_final.zip": zipped(CODE),
        "samplebo_14_text.html": b"<p>Sorry</p>",
        "notes.txt": b"?",
    }
    download, found = contents(download_of(files, as_zip), gc)
    assert found == {"11": CODE, "12": CODE, "13": CODE, "14": {"text.html": b"<p>Sorry</p>"}}
    assert {student.id for student in download.students if student.late} == {"12"}
    assert (download.system, download.strays) == ("Canvas", ["notes.txt"])


def test_canvas_renames_a_repeat_before_its_first_ending(download_of):
    given = [
        *("README.problem1.txt", "README-1.problem1.txt", "README.problem-2.txt"),
        *("README.problem-3.txt", "paradise.lost.mm.1-2.txt", "paradise.lost.mm.2.txt"),
        *("helpers-1.py", "page-1.pdf", "page-2.pdf"),
        "language-0f8fad5b-d9cb-469f-a165-70867728950e.py",
    ]
    files = {f"LATE_anon_aB3x9_{at}_{name}": name.encode() for at, name in enumerate(given)}
    _, found = contents(download_of(files), Assignment(COURSE, "markov"))
    renamed = {"README.problem1.txt": 1, "paradise.lost.mm.1.txt": 4}
    renamed |= {"helpers.py": 6, "language.py": 9} | {given[at]: at for at in (2, 3, 5, 7, 8)}
    assert found == {"anon_aB3x9": {name: given[at].encode() for name, at in renamed.items()}}


@either_form
def test_moodle(gc, download_of, as_zip):
    files = {
        "Ann Example_21_assignsubmission_file/composition.py": RIGHT,
        "Ann Example_22_assignsubmission_file_/work.zip": zipped(CODE),
        "Zoë Sample_23_assignsubmission_file_composition.py": RIGHT,
        "Zoë Sample_23_assignsubmission_onlinetext/onlinetext.html": b"Hello",
    }
    download, found = contents(download_of({f"a/{n}": c for n, c in files.items()}, as_zip), gc)
    assert found == {"21": CODE, "22": CODE, "23": CODE | {"onlinetext/onlinetext.html": b"Hello"}}
    assert [s.name for s in download.students] == ["Ann Example", "Ann Example", "Zoë Sample"]


@either_form
def test_sakai(gc, download_of, as_zip):
    files = {
        "GC/Example, Ann (Annie)(ae1)/Submission attachment(s)/composition.py": RIGHT,
        "GC/Example, Ann (Annie)(ae1)/Feedback Attachment(s)/composition.py": PARTLY,
        "GC/Example, Ann (Annie)(ae1)/timestamp.txt": b"2027-03-05T04:10:00.123Z",
        "GC/Sample, Bo(bs2)/Archivos enviados/composition.py": RIGHT,
        "GC/Sample, Bo(bs2)/timestamp.txt": b"20270305041000000",
        "GC/Sample, Cy(cs3)/comments.txt": b"",
        "GC/grades.csv": b"",
    }
    download, found = contents(download_of(files, as_zip), gc)
    assert found == {"ae1": CODE, "bs2": CODE, "cs3": None}
    handed_in = datetime(2027, 3, 5, 4, 10, tzinfo=UTC)
    assert [student.submitted for student in download.students] == [handed_in, handed_in, None]
    assert not download.strays


METADATA = b"""---
submission_1:
  :submitters:
  - :name: Ann Example
    :sid: 007
    :email: ann@example.org
  - :name: Bo Sample
    :sid:
    :email: bo@example.org
  :created_at: 2027-03-04 20:10:00.123456000 -08:00
  :results:
    output: 'two lines

'
  :history:
  - :submitters:
    - :name: Nobody
    :created_at: 2020-01-01 00:00:00.000000000 Z
submission_3:
  :submitters:
  - :name: Cy Sample
"""


@either_form
def test_gradescope(gc, download_of, as_zip):
    files = {
        "assignment_9_export/submission_metadata.yml": METADATA,
        "assignment_9_export/submission_1/composition.py": RIGHT,
        "assignment_9_export/submission_2/composition.py": RIGHT,
    }
    download, found = contents(download_of(files, as_zip), gc)
    assert found == {"007": CODE, "bo@example.org": CODE, "submission_2": CODE, "Cy Sample": []}
    assert download.students[1].submitted == datetime(2027, 3, 5, 4, 10, tzinfo=UTC)
    assert "whose" in download.students[2].flags[0]


@either_form
def test_one_folder_or_zip_each(gc, download_of, as_zip):
    files = {
        "all/ann/composition.py": RIGHT,
        "all/ann/.git/HEAD": b"x",
        "all/ann.zip": zipped(CODE),
        "all/Jose\u0301.zip": zipped(CODE | {".venv/big": bytes(2**21)}),
        "all/cy.tar.gz": b"\x1f\x8b",
        "all/composition.py": RIGHT,
        "__MACOSX/all/._ann": b"x",
    }
    download, found = contents(download_of(files, as_zip), gc)
    assert "damaged" in found.pop("cy")
    assert found == {"ann": CODE, "ann.zip": CODE, "José": CODE}
    assert download.strays == ["composition.py"]


def test_a_files_name_cannot_pass_the_download_off_as_another_systems(gc, download_of):
    files = {f"x_1_{n}_y_{n}_assignsubmission_file_a.py": b"x" for n in range(5)}
    _, found = contents(download_of(files | work("ann_2_9_")), gc)
    assert list(found) == ["2", "1"]


def test_folder_entries_an_empty_folder_and_a_dot_for_a_name(gc, download_of):
    folders = {"all/": b"", "all/. Sample/": b"", "all/. Sample/sub/": b"", "all/bo/": b""}
    _, found = contents(download_of(folders | {"all/. Sample/composition.py": RIGHT}), gc)
    assert found == {". Sample": CODE, "bo": {}}


@pytest.mark.parametrize("inside", ["", "hw/"])
def test_a_class_of_one(gc, download_of, inside):
    _, found = contents(download_of(work(f"ann/{inside}")), gc)
    assert list(found) == ["ann"]


@pytest.mark.parametrize(
    ("files", "cause"), [(work(""), "one submission"), ({"a.txt": b"a"}, "no submissions")]
)
def test_what_is_no_class_is_refused(gc, download_of, files, cause):
    with pytest.raises(Refused, match=cause):
        contents(download_of(files), gc)


def test_a_hostile_entry_costs_only_its_own_student(gc, download_of, tmp_path):
    files = {f"many/{n}.txt": b"" for n in range(51)} | {
        "good/composition.py": RIGHT,
        "climbs/../good/composition.py": PARTLY,
        "bomb/zeros": bytes(2**21),
        "inner.zip": zipped({"zeros": bytes(2**21)}),
        "../outside.py": b"x",
        "/absolute/composition.py": b"x",
    }
    path = download_of(files)
    with zipfile.ZipFile(path, "a") as archive:
        link = zipfile.ZipInfo("links/composition.py")
        link.external_attr = (stat.S_IFLNK | 0o777) << 16
        archive.writestr(link, "../good/composition.py")
        archive.writestr("rotten/composition.py", b"bits that rot")
    path.write_bytes(path.read_bytes().replace(b"bits that rot", b"bits that ROT"))
    download, found = contents(path, gc)
    assert found.pop("good") == CODE
    causes = {"many": "50 files", "climbs": "outside", "bomb": "1 MB", "inner": "1 MB"}
    causes |= {"links": "link", "rotten": "damaged"}
    assert {name: cause in found[name] for name, cause in causes.items()} == dict.fromkeys(
        found, True
    )
    assert len(download.strays) == 2
    assert [each.name for each in tmp_path.iterdir()] == ["download.zip"]


def test_links_in_a_folder_are_not_followed(gc, download_of):
    path = download_of(work("good/") | {"inner/notes.txt": b"x"}, as_zip=False)
    (path / "whole").symlink_to(path / "good")
    (path / "inner/composition.py").symlink_to(path / "good/composition.py")
    _, found = contents(path, gc)
    assert "link" in found["whole"] and "link" in found["inner"]


def test_a_roster_matches_by_id_and_else_by_a_name_that_is_unique(gc, download_of):
    folders = ("42", "bo@example.org", "sample_zoe", "Cy Twin")
    download, _ = contents(download_of({f"{name}/composition.py": RIGHT for name in folders}), gc)
    listed = (
        "Spring term;;;\n\nStudent ID;First Name;Last Name;Email\n0042;Ann;Example;\n"
        "2;Bo;Sample;BO@example.org\n3;Zoë;Sample;\n4;Cy;Twin;\n5;Cy;Twin;\n"
    )
    students = merge(download, read_roster(listed.encode("cp1252"), "roster.csv"))
    assert {s.id: (s.name, s.roster_row) for s in students} == {
        "42": ("Example, Ann", 4),
        "bo@example.org": ("Sample, Bo", 5),
        "sample_zoe": ("Sample, Zoë", 6),
        "Cy Twin": ("Cy Twin", None),
        "4": ("Twin, Cy", 7),
        "5": ("Twin, Cy", 8),
    }


@pytest.mark.parametrize(
    ("listed", "cause"),
    [
        (b"id,name\n1,Ann\n1,Bo\n", "rows 2 and 3"),
        (b"id,name\n1.23E+11,Ann\n", "rounded"),
        (b"id,submitted\n1,03/04/2027 10:00\n", "row 2.*day or the month"),
        (b"colour,shape\nred,round\n", "no header"),
        (zipped({"xl/workbook.xml": b""}), "Save it as CSV"),
    ],
)
def test_a_bad_roster_is_refused(listed, cause):
    with pytest.raises(Refused, match=cause):
        read_roster(listed, "roster.csv")
