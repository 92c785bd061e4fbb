"""Gradescope's export, plain folders, rosters, and downloads that are none of these."""

import stat
import zipfile
from datetime import UTC, datetime

import pytest

from autograder.errors import Refused
from autograder.files import write_tree
from tests.classroom.support import PARTLY, RIGHT, work, zipped
from tests.lms.support import CODE, SHORT, take_in, tarred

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


def test_gradescope(read):
    taken = read(
        {
            "assignment_9_export/submission_metadata.yml": METADATA,
            "assignment_9_export/submission_1/composition.py": RIGHT,
            "assignment_9_export/submission_2/composition.py": RIGHT,
        }
    )
    assert taken.files == {
        "007": CODE,
        "bo@example.org": CODE,
        "submission_2": CODE,
        "Cy Sample": [],
    }
    assert taken.teams["007"] == taken.teams["bo@example.org"] != ""
    assert taken.students["007"].submitted == datetime(2027, 3, 5, 4, 10, tzinfo=UTC)
    assert "whose" in taken.students["submission_2"].holds[0]
    assert taken.back({"007": 5}) == ({}, "")


def test_one_folder_or_archive_each(read):
    taken = read(
        {
            "all/ann/composition.py": RIGHT,
            "all/ann/.git/HEAD": b"x",
            "all/ann.zip": zipped(CODE),
            "all/Jose\u0301.zip": zipped(CODE | {".venv/big": bytes(2**21)}),
            "all/cy.tar.gz": tarred(CODE),
            "all/di.rar": b"Rar!",
            "all/composition.py": RIGHT,
            "__MACOSX/all/._ann": b"x",
        }
    )
    assert "di.rar is a kind of archive that cannot be opened" in taken.files.pop("di")
    assert taken.files == dict.fromkeys(["ann", "ann.zip", "José", "cy"], CODE)
    assert taken.intake.notices == ["composition.py belongs to nobody, and was not graded."]


@pytest.mark.parametrize("folder", ["", "all/"])
def test_one_notebook_each(read, folder):
    files = {f"{folder}{name}.ipynb": name.encode() for name in ("ann", "bo", "cy")}
    taken = read(files | {f"{folder}di.zip": zipped(CODE)})
    assert taken.files == {n: {f"{n}.ipynb": n.encode()} for n in ("ann", "bo", "cy")} | {
        "di": CODE
    }
    assert not taken.intake.notices


def test_a_class_of_one_with_two_notebooks(read):
    assert list(read({"ann/work.ipynb": b"a", "ann/work copy.ipynb": b"b"}).files) == ["ann"]


def test_a_files_name_cannot_pass_the_download_off_as_another_systems(read):
    files = {f"x_1_{n}_y_{n}_assignsubmission_file_a.py": b"x" for n in range(5)}
    assert list(read(files | work("ann_2_9_")).files) == ["2", "1"]


def test_folder_entries_an_empty_folder_and_a_dot_for_a_name(gc, tmp_path):
    folders = {"all/": b"", "all/. Sample/": b"", "all/. Sample/sub/": b"", "all/bo/": b""}
    (tmp_path / "a.zip").write_bytes(zipped(folders | {"all/. Sample/composition.py": RIGHT}))
    assert take_in(tmp_path / "a.zip", gc).files == {". Sample": CODE, "bo": {}}


@pytest.mark.parametrize("inside", ["", "hw/"])
@pytest.mark.parametrize("copy", ["composition (1).py", "old/composition.py", "try_composition.py"])
def test_a_class_of_one(read, inside, copy):
    assert list(read(work(f"ann/{inside}") | {f"ann/{inside}{copy}": b"x"}).files) == ["ann"]


FLAT = {f"Set 1_{who}_attempt_2027-03-04_composition.py": RIGHT for who in ("ann", "bo", "cy")}


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        (work(""), "one submission"),
        (work("") | {"figures/a.png": b"x", "checks/test_public.py": b"x"}, "one submission"),
        ({"a.txt": b"a"}, "no submissions"),
        (work("") | work("old/"), "one submission"),
        ({f"all/s{n}.py": RIGHT + b"#" * n for n in range(3)}, "all seems to hold several"),
        (FLAT, "nothing says whose"),
        (FLAT | {"Set 1_di_attempt.zip": zipped(CODE)}, "nothing says whose"),
        ({f"all/{name}": code for name, code in FLAT.items()}, "all seems to hold several"),
        ({"all.zip": zipped(work("ann_1_7_") | work("bo_2_8_"))}, "all.zip seems to hold several"),
        ({"all.zip": zipped({"ann.zip": zipped(CODE), "bo.zip": zipped(SHORT)})}, "several"),
        ({f"lab{n // 2}/s{n}/composition.py": RIGHT for n in range(4)}, "lab0 seems to hold"),
    ],
)
def test_what_fits_no_layout_is_refused(read, files, cause):
    with pytest.raises(Refused, match=cause):
        read(files)


def test_a_hostile_entry_costs_only_its_own_student(gc, tmp_path):
    files = {f"many/{n}.txt": b"" for n in range(51)} | {
        "good/composition.py": RIGHT,
        "climbs/../good/composition.py": PARTLY,
        "bomb/zeros": bytes(2**21),
        "inner.zip": zipped({"zeros": bytes(2**21)}),
        "../outside.py": b"x",
        "/absolute/composition.py": b"x",
    }
    path = tmp_path / "download.zip"
    path.write_bytes(zipped(files))
    with zipfile.ZipFile(path, "a") as archive:
        link = zipfile.ZipInfo("links/composition.py")
        link.external_attr = (stat.S_IFLNK | 0o777) << 16
        archive.writestr(link, "../good/composition.py")
        archive.writestr("rotten/composition.py", b"bits that rot")
    path.write_bytes(path.read_bytes().replace(b"bits that rot", b"bits that ROT"))
    taken = take_in(path, gc)
    found = taken.files
    assert found.pop("good") == CODE
    causes = {"many": "50 files", "climbs": "outside", "bomb": "1 MB", "inner": "1 MB"}
    causes |= {"links": "link", "rotten": "damaged"}
    assert {name: cause in found[name] for name, cause in causes.items()} == dict.fromkeys(
        found, True
    )
    assert len(taken.intake.notices) == 2
    assert [each.name for each in tmp_path.iterdir()] == ["download.zip"]


def test_links_in_a_folder_are_not_followed(gc, tmp_path):
    write_tree(tmp_path, work("good/") | {"inner/notes.txt": b"x"})
    (tmp_path / "whole").symlink_to(tmp_path / "good")
    (tmp_path / "inner/composition.py").symlink_to(tmp_path / "good/composition.py")
    found = take_in(tmp_path, gc).files
    assert "link" in found["whole"] and "link" in found["inner"]


def test_a_roster_matches_by_id_and_else_by_a_name_that_is_unique(read):
    folders = ("42", "bo@example.org", "sample_zoe", "Cy Twin")
    roster = (
        "Spring term;;;\n\nStudent ID;First Name;Last Name;Email\n0042;Ann;Example;\n"
        "2;Bo;Sample;BO@example.org\n3;Zoë;Sample;\n4;Cy;Twin;\n5;Cy;Twin;\n"
    )
    taken = read(
        {f"{name}/composition.py": RIGHT for name in folders}, roster=roster.encode("cp1252")
    )
    assert {id: (each.name, bool(each.flags)) for id, each in taken.students.items()} == {
        "42": ("Example, Ann", False),
        "bo@example.org": ("Sample, Bo", False),
        "sample_zoe": ("Sample, Zoë", False),
        "Cy Twin": ("Cy Twin", True),
        "4": ("Twin, Cy", False),
        "5": ("Twin, Cy", False),
    }


@pytest.mark.parametrize(
    ("roster", "cause"),
    [
        (b"id,name\n1,Ann\n1,Bo\n", "rows 2 and 3"),
        (b"id,name\n1.23E+11,Ann\n", "rounded"),
        (b"id,submitted\n1,03/04/2027 10:00\n", "row 2.*day or the month"),
        (b"colour,shape\nred,round\n", "no header"),
        (zipped({"xl/workbook.xml": b""}), "Save it as CSV"),
    ],
)
def test_a_bad_roster_is_refused(read, roster, cause):
    with pytest.raises(Refused, match=cause):
        read(work("ann/"), roster=roster)


def test_a_class_of_one_with_two_versions_under_other_names(read):
    assert list(read({"ann/composition_a.py": RIGHT, "ann/composition_b.py": PARTLY}).files) == [
        "ann"
    ]


def test_folders_named_as_sakais_are_with_a_sheet_of_staffs_own(read):
    taken = read({"Example (123)/composition.py": RIGHT, "grades.csv": b"name,grade"})
    assert taken.files == {"Example (123)": CODE}


def test_a_roster_with_no_students_is_refused(read):
    with pytest.raises(Refused, match="lists no students"):
        read(work("ann/") | work("bo/"), roster="id,name\n")


@pytest.mark.parametrize(
    ("names", "cause"),
    [
        (["HW_1_4001_composition.py", "HW_1_4002_composition.py"], "Canvas .* repeated"),
        (["ann_2027_1_composition.py", "bo_2027_2_composition.py"], "one user ID"),
        (["hw_4001_2027_composition.py", "hw_4002_2027_composition.py"], "one file ID"),
        (["ann_1_2_composition.py", "bo_composition.py", "cy_composition.py"], "nothing says"),
        ([f"{n}-55{n} - Ann No{n} - Mar 4, 2027 911 PM/a.py" for n in (1, 2)], "551 and 552"),
        ([f"{t}_ann_attempt_2027-03-04-10-22-01_a.py" for t in ("One", "Two")], "one title"),
        (
            ["Ann_1_assignsubmission_file/a.py", "bo_2_7_a.py"],
            "Moodle's, but bo_2_7_a.py is Canvas's",
        ),
    ],
)
def test_the_files_have_to_agree_on_a_layout(read, names, cause):
    with pytest.raises(Refused, match=cause):
        read(dict.fromkeys(names, RIGHT))


@pytest.mark.parametrize(
    "name",
    [
        "ann/",
        "ann_7_9_",
        "Ann Example_7_assignsubmission_file/",
        "GC/Example, Ann(7)/Submission attachment(s)/",
        "1-555 - Ann Sample - Mar 4, 2027 911 PM/",
        "GC_ann_attempt_2027-03-04-10-22-01_",
    ],
)
def test_a_download_in_which_nobody_is_on_the_roster_is_refused(read, name):
    for before in (None, read(work(name))):
        with pytest.raises(Refused, match=r"Nobody in the download is in roster.csv.* Bo Sample"):
            read(work(name), roster="id,name\n1,Bo Sample\n", after=before)


def test_one_who_is_not_on_the_roster_may_hand_in_again(read):
    first = read(work("ann/") | work("guest/"), roster="id\nann\n")
    assert read(work("guest/"), roster="id\nann\n", after=first).files["guest"]
