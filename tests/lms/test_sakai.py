"""Sakai, there and back."""

from datetime import UTC, datetime

import pytest

from tests.classroom.support import PARTLY, RIGHT, work
from tests.lms.importers import Sakai
from tests.lms.support import CODE, SHORT, page, unzipped

TOP = '\ufeff"GC","SCORE_GRADE_TYPE"\n""\n'
SHEET = f"""{TOP}Display ID,ID,Last Name,First Name,grade,Submission date,Late submission
ae1,ae1,Example,Ann,,2027-03-05T04:10:00Z,On time
bs2,bs2,Sample,Bo,7.00,2027-03-05T04:10:00Z,On time
"""
GULLS, TERNS = (f"0a1b2c3d-0000-4000-8000-00000000000{n}" for n in (1, 2))
GROUP_SHEET = f"""{TOP}Group,ID,Users,grade,Submission date,Late submission
Gulls (1),{GULLS},Ann Example; Zoë Sample,,2027-03-05T04:10:00Z,On time
Terns,{TERNS},Cy Madeup; Di Invented,3.00,2027-03-05T04:10:00Z,On time
"""
BY_GROUPS = {
    f"GC/Gulls (1) ({GULLS})/Submission attachment(s)/composition.py": RIGHT,
    f"GC/Terns ({TERNS})/Submission attachment(s)/composition.py": PARTLY,
}
HANDED_IN = datetime(2027, 3, 5, 4, 10, tzinfo=UTC)


def test_whose_each_file_is(read):
    taken = read(
        {
            "GC/Example, Ann (Annie)(ae1)/Submission attachment(s)/composition.py": RIGHT,
            "GC/Example, Ann (Annie)(ae1)/Feedback Attachment(s)/composition.py": PARTLY,
            "GC/Example, Ann (Annie)(ae1)/timestamp.txt": b"2027-03-05T04:10:00Z",
            "GC/Sample, Bo(bs2)/Submission attachment(s)/composition.py": RIGHT,
            "GC/Sample, Bo(bs2)/timestamp.txt": b"20270305041000000",
            "GC/Sample, Cy(cs3)/comments.txt": b"",
        }
    )
    assert taken.files == {"ae1": CODE, "bs2": CODE, "cs3": None}
    assert [each.submitted for each in taken.intake.students] == [HANDED_IN, HANDED_IN, None]
    assert not taken.intake.notices


@pytest.mark.parametrize("joint", ["/", "_"], ids=["folders", "flat"])
def test_there_and_back(read, joint):
    ann, bo = f"GC/Example, Ann(ae1){joint}", f"GC/Sample, Bo(bs2){joint}"
    files = f"Submission attachment(s){joint}"
    earlier = "<p>Total: 1 of 10. Your report is attached as report.html.</p>"
    taken = read(
        {
            f"{ann}{files}composition.py": PARTLY,
            f"{ann}{files}composition+2.py": RIGHT,
            f"{ann}{files}composition+1.py": PARTLY,
            f"{ann}{files}my_c+1.txt": b"no copy",
            f"{ann}Feedback Attachment(s){joint.strip('_')}my_composition.py": PARTLY,
            f"{ann}comments.txt": f"<p>See me.</p>{earlier}".encode(),
            f"{bo}{files}composition.py": PARTLY,
            f"{bo}{files}composition (1).py": RIGHT,
            "GC/grades.csv": SHEET.encode(),
        }
    )
    both = SHORT | {"composition (1).py": RIGHT}
    assert taken.files == {"ae1": CODE | {"my_c+1.txt": b"no copy"}, "bs2": both}
    assert "Used composition+2.py" in taken.students["ae1"].notes[0]
    assert taken.students["bs2"].submitted == HANDED_IN and not taken.intake.notices
    made, _ = taken.back({"ae1": 9}, published=False)
    assert list(unzipped(made["sakai_upload.zip"])) == ["GC/grades.csv"]
    sakai = Sakai({"ae1": "", "bs2": "7.5"}, {"bs2": "Kept"})
    sakai.upload_all(taken.back({"ae1": 9.126})[0]["sakai_upload.zip"])
    assert sakai.grades == {"ae1": "9.13", "bs2": "7.5"}
    comment = f"<p>See me.</p>{earlier.replace('1 of', '9.13 of')}"
    assert sakai.comments == {"ae1": comment, "bs2": "Kept"}
    assert sakai.feedback == {"ae1": {"report.html": page("ae1").encode()}}


def test_another_language_and_a_title_with_sakais_own_words(read):
    sheet = SHEET.replace("Display ID,ID,Last Name", "Id visible,Id,Apellidos").replace(",", ";")
    files = {
        "No comments (1)/Example, Ann(ae1)/Adjuntos del envio/composition.py": RIGHT,
        "No comments (1)/Example, Ann(ae1)/Adjuntos de la correccion/report.html": b"Earlier",
        "No comments (1)/grades.csv": sheet.encode(),
    }
    taken = read(files)
    assert taken.files == {"ae1": CODE, "bs2": None}
    sakai = Sakai({"ae1": ""}, feedback_folder="Adjuntos de la correccion", delimiter=";")
    sakai.upload_all(taken.back({"ae1": 9.5})[0]["sakai_upload.zip"])
    assert sakai.grades == {"ae1": "9,5"} and "Total" in sakai.comments["ae1"]
    assert sakai.feedback == {"ae1": {"report.html": page("ae1").encode()}}
    del files["No comments (1)/Example, Ann(ae1)/Adjuntos de la correccion/report.html"]
    assert "Download it again" in read(files).back({"ae1": 9.5})[1]


def test_a_sheet_with_its_columns_moved_is_put_back_in_order(read):
    roster = "grade,First Name,Last Name,ID,Display ID\n,Ann,Example,ae1,ae1"
    sakai = Sakai({"ae1": ""})
    made, _ = read({"ae1/composition.py": RIGHT}, roster=roster).back({"ae1": 6})
    sakai.upload_all(made["sakai_upload.zip"])
    assert sakai.grades == {"ae1": "6"} and list(sakai.feedback) == ["ae1"]


def test_anonymous_grading(read):
    names = ["71 (Anonymous)", "72 (Anonymous)"]
    taken = read({f"GC/{name}/Submission attachment(s)/composition.py": RIGHT for name in names})
    sakai = Sakai(dict.fromkeys(names, ""))
    sakai.upload_all(taken.back({names[1]: 6})[0]["sakai_upload.zip"])
    assert list(sakai.grades.values()) == ["", "6"] and list(sakai.feedback) == names[1:]


@pytest.mark.parametrize("titles", ["Group,ID,Users", "Grupo,Id,Miembros"])
def test_groups(read, titles):
    members = b"Example, Ann(ae1); Sample, Zo&#235;(zs2)"
    sheet = GROUP_SHEET.replace("Group,ID,Users", titles).encode()
    taken = read(
        BY_GROUPS | {f"GC/Gulls (1) ({GULLS})/members.txt": members, "GC/grades.csv": sheet}
    )
    assert taken.files == {"ae1": CODE, "zs2": CODE, "Cy Madeup": SHORT, "Di Invented": SHORT}
    assert (taken.students["zs2"].name, taken.teams["zs2"]) == ("Sample, Zoë", "Gulls (1)")
    assert taken.students["Cy Madeup"].submitted == HANDED_IN
    sakai = Sakai({GULLS: "", TERNS: "3"}, by_group=True)
    made, warnings = taken.back({"ae1": 9, "zs2": 9, "Cy Madeup": 2})
    sakai.upload_all(made["sakai_upload.zip"])
    assert sakai.grades == {GULLS: "9", TERNS: "3"} and warnings == taken.back({})[1]
    assert sakai.feedback == {GULLS: {"report.html": page("team Gulls (1)").encode()}}
    made, warnings = taken.back({"Cy Madeup": 2, "Di Invented": 5})
    sakai.upload_all(made["sakai_upload.zip"])
    assert sakai.grades[TERNS] == "3" and "Cy Madeup and Di Invented" in warnings


def test_the_sheet_of_groups_may_be_given_as_the_roster(read):
    inside = read(BY_GROUPS | {"GC/grades.csv": GROUP_SHEET.encode()})
    assert read(BY_GROUPS, roster=GROUP_SHEET).files == inside.files


def test_groups_without_the_sheet(read):
    taken = read(BY_GROUPS)
    sakai = Sakai({GULLS: "", TERNS: ""}, by_group=True)
    sakai.upload_all(taken.back({"Terns": 2})[0]["sakai_upload.zip"])
    assert sakai.grades == {GULLS: "", TERNS: "2"}


def test_a_folder_under_an_internal_id_and_a_member_who_uploaded_nothing(read):
    files = {
        f"GC/Example, Ann({GULLS})/Submission attachment(s)/composition.py": RIGHT,
        "GC/Sample, Bo(bs2)/comments.txt": b"See me.",
        "GC/grades.csv": SHEET.replace("ae1", "aé1").encode(),
    }
    taken = read(files, groups="id,group\naé1,A\nbs2,A\n")
    assert taken.files == {GULLS: CODE, "bs2": CODE}
    sakai = Sakai({"aé1": "", "bs2": ""})
    sakai.upload_all(taken.back({GULLS: 5, "bs2": 6})[0]["sakai_upload.zip"])
    assert sakai.grades == {"aé1": "5", "bs2": "6"} and sakai.comments["bs2"].startswith("See me.")
    assert sakai.feedback["bs2"] == {"report.html": page("bs2").encode()}


def test_a_second_import_hides_grades_unless_staff_do_as_they_are_told(read):
    taken = read(work("GC/Example, Ann(ae1)/Submission attachment(s)/"), roster=SHEET)
    sakai = Sakai({"ae1": "", "bs2": ""})
    sakai.upload_all(taken.returned({"ae1": 9}).uploads[0].content, release=True)
    (second,) = taken.returned({"ae1": 9, "bs2": 0}).uploads
    assert second.students == ["ae1", "bs2"]
    sakai.upload_all(second.content)
    assert not sakai.released and 'tick "Release uploaded' in second.cautions[0]
    assert sakai.copies["ae1"] == 2 and "another copy" in second.how
    sakai.upload_all(second.content, release=True)
    assert sakai.released == {"ae1", "bs2"}
