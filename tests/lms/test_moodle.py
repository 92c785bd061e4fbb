"""Moodle, there and back."""

import pytest

from autograder.errors import Refused
from tests.classroom.support import PARTLY, RIGHT, zipped
from tests.lms.importers import Moodle
from tests.lms.support import CODE, SHORT, page, unzipped

ENGLISH = (
    "Identifier,Full name,Email address,Status,Group,Grade,Maximum Grade,Grade can be changed,"
    "Last modified (submission),Last modified (grade),Feedback comments"
)
GERMAN = (
    "ID,Vollständiger Name,E-Mail-Adresse,Status,Gruppe,Bewertung,Bestwertung,Änderbar,"
    "Zuletzt geändert (Abgabe),Zuletzt geändert (Bewertung),Feedback als Kommentar"
)
GERMAN_WORDS = ("Teilnehmer/in", "ID", "Bewertung", *GERMAN.split(",")[-2:])
PEOPLE = {"1": "Ann Example", "2": "Bo Sample", "3": "Cy Madeup", "4": "Di Invented"}
GROUP_OF = {"1": "Gull_s", "2": "Gull_s", "3": "Terns", "4": "Default group"}
# Each group's ID is that of a student in another group.
BY_GROUPS = {
    "Gull s_3_assignsubmission_file/composition.py": RIGHT,
    "Terns_1_assignsubmission_file/composition.py": PARTLY,
    "Default group_assignsubmission_file/composition.py": RIGHT,
}
ONE_BY_ONE = {f"{PEOPLE[id]}_{id}_assignsubmission_file/composition.py": RIGHT for id in "123"}
NAMES = "id,name\n" + "".join(f"{id},{name}\n" for id, name in PEOPLE.items())
LANGUAGES = pytest.mark.parametrize(
    ("header", "words"), [(ENGLISH, Moodle.words), (GERMAN, GERMAN_WORDS)], ids=["en", "de"]
)


def worksheet(header=ENGLISH, prefix="Participant ", groups=True):
    rows = [header.split(",")]
    for id, name in PEOPLE.items():
        when = '"Friday, 5 March 2027, 9:10 AM"' if id == "2" else "-"
        rows.append([f"{prefix}{id}", name, f"{id}@example.org", "Sent", GROUP_OF[id]])
        rows[-1] += ["", "10.00", "Yes", when, when, "Old" if id == "2" else ""]
    return "\n".join(",".join(row if groups else row[:4] + row[5:]) for row in rows)


def reports(moodle):
    return {who: files["report.html"].decode() for who, files in moodle.feedback.items()}


def test_whose_each_file_is(read):
    files = {
        "Ann Example_21_assignsubmission_file/composition.py": RIGHT,
        "Ann Example_22_assignsubmission_file_/work.zip": zipped(CODE),
        "Zoë Sample_23_assignsubmission_file_composition.py": RIGHT,
        "Zoë Sample_23_assignsubmission_onlinetext/onlinetext.html": b"Hello",
    }
    taken = read({f"a/{name}": content for name, content in files.items()})
    typed = {"onlinetext/onlinetext.html": b"Hello"}
    assert taken.files == {"21": CODE, "22": CODE, "23": CODE | typed}
    assert [s.name for s in taken.intake.students] == ["Ann Example", "Ann Example", "Zoë Sample"]


@LANGUAGES
def test_two_imports_erase_no_grade_and_no_comment(read, header, words):
    taken = read(ONE_BY_ONE, roster=worksheet(header, words[0], groups=False))
    comments = {"1": "Typed since the export", "2": "Changed since the export"}
    moodle = Moodle({"1": "", "2": "7", "3": "", "4": "5"}, dict(comments), words=words)
    made, warnings = taken.back({"1": 9.5}, published=False)
    moodle.import_grades(made.pop("moodle_upload.csv"))
    assert moodle.grades == {"1": "9.5", "2": "7", "3": "", "4": "5"}
    assert not made and not warnings
    made, _ = taken.back({"1": 10, "2": 8})
    moodle.import_grades(made["moodle_upload.csv"], allow_updating=True)
    moodle.import_feedback(made["moodle_feedback.zip"])
    assert (moodle.grades, moodle.comments) == ({"1": "10", "2": "8", "3": "", "4": "5"}, comments)
    assert reports(moodle) == {"1": page("1"), "2": page("2")}


def test_a_grade_that_everyone_has_is_not_taken_for_the_maximum(read):
    exported = worksheet(GERMAN, GERMAN_WORDS[0], groups=False).replace(",,10.00", ",7.00,10.00")
    made, warnings = read(ONE_BY_ONE, roster=exported).back({"1": 9.5}, published=False)
    moodle = Moodle(dict.fromkeys(PEOPLE, "7"), words=GERMAN_WORDS)
    moodle.import_grades(made["moodle_upload.csv"])
    assert (moodle.grades["1"], moodle.grades["2"]) == ("9.5", "7") and not warnings


def test_a_roster_of_names_can_stand_in_for_the_worksheet(read):
    moodle = Moodle({"1": "", "2": "7"})
    made, warnings = read(ONE_BY_ONE, roster=NAMES).back({"1": 9, "3": 11})
    moodle.import_grades(made["moodle_upload.csv"])
    assert moodle.grades == {"1": "9", "2": "7"}
    assert "above the assignment's maximum, as for Cy Madeup (3)" in warnings


@LANGUAGES
def test_groups(read, header, words):
    taken = read(BY_GROUPS, roster=worksheet(header, words[0]))
    assert taken.files == {"1": CODE, "2": CODE, "3": SHORT, "4": CODE}
    assert taken.teams == GROUP_OF
    assert not any(student.flags for student in taken.intake.students)
    moodle = Moodle(dict.fromkeys(PEOPLE, ""), groups={"3": ["1", "2"], "1": ["3"]}, words=words)
    made, warnings = taken.back({"1": 9, "2": 7, "3": 2, "4": 9})
    moodle.import_grades(made["moodle_upload.csv"])
    moodle.import_feedback(made["moodle_feedback.zip"])
    assert moodle.grades == {"1": "9", "2": "7", "3": "2", "4": "9"}
    assert reports(moodle) == {id: page(f"team {GROUP_OF[id]}") for id in "123"}
    assert "cannot take the reports of Di Invented (4)" in warnings


def test_a_groups_report_waits_for_every_member(read):
    made, _ = read(BY_GROUPS, roster=worksheet()).back({"1": 9})
    assert not unzipped(made["moodle_feedback.zip"])


@pytest.mark.parametrize(
    "roster",
    [None, NAMES, "id\n1\n3\n", worksheet(groups=False)],
    ids=["alone", "names", "IDs", "no column"],
)
@pytest.mark.parametrize("count", [1, 2, 3])
def test_a_groups_id_is_never_taken_for_a_students(read, roster, count):
    files = {
        name.replace("Gull s", "Red Pandas").replace("Terns", "Blue Whales"): BY_GROUPS[name]
        for name in list(BY_GROUPS)[:count]
    }
    if roster and ("Ann" in roster or count == 3):  # so that none of them can be a student
        with pytest.raises(Refused, match=r"Nobody in the download .* Red Pandas.* --groups"):
            read(files, roster=roster)
        return
    taken = read(files, roster=roster)
    uploaded = {id: 5 for id, found in taken.files.items() if found}
    assert len(uploaded) == count
    assert {taken.students[id].name for id in uploaded}.isdisjoint(PEOPLE.values())
    made, warnings = taken.back(uploaded)
    assert b"Participant" not in made.get("moodle_upload.csv", b"") and "--roster" in warnings


def test_a_student_does_not_inherit_the_work_of_the_group_that_had_their_id(read):
    terns = {"Terns_1_assignsubmission_file/composition.py": PARTLY}
    taken = read(terns, roster=worksheet(), after=read(terns))
    assert "1" not in taken.students and taken.files["3"] == SHORT
    assert len(taken.intake.route.recipients) == 1


def test_an_older_moodle_repeats_a_groups_files_for_each_member(read):
    files = {
        f"Gull s-{PEOPLE[id]}_{id}_assignsubmission_file_/composition.py": RIGHT for id in "12"
    }
    taken = read(files, roster=worksheet())
    assert taken.teams == {"1": "Gull_s", "2": "Gull_s", "3": "", "4": ""}
    made, _ = taken.back({"2": 9})
    assert unzipped(made["moodle_feedback.zip"]) == {
        "Bo Sample_2_assignsubmission_file_/report.html": page("2").encode()
    }


def test_blind_marking(read):
    roster = (
        "Identifier,Status,Grade,Maximum Grade,Last modified (grade)\nParticipant 7,Sent,,10.00,-"
    )
    taken = read({"Participant_7_assignsubmission_file/composition.py": RIGHT}, roster=roster)
    moodle = Moodle({"7": ""})
    moodle.import_grades(taken.back({"7": 4})[0]["moodle_upload.csv"])
    assert moodle.grades == {"7": "4"}


def test_a_participants_id_means_nothing_in_another_roster(read):
    taken = read(ONE_BY_ONE, roster="id,name\n1,Bo Sample\n2,Ann Example\n3,Cy Madeup\n")
    assert {id: each.name for id, each in taken.students.items()} == {
        id: PEOPLE[id] for id in "123"
    }


def test_a_worksheet_with_a_row_added_is_still_a_worksheet(read):
    taken = read(BY_GROUPS, roster=worksheet() + "\nMean,,,,,7.5")
    assert taken.teams == GROUP_OF and "row 6 is no participant's" in taken.intake.notices[0]


def test_a_zero_is_listed_to_be_entered_by_hand(read):
    taken, moodle = read(ONE_BY_ONE, roster=worksheet()), Moodle({"1": "4", "2": ""})
    grades, reports = taken.returned({"1": 0, "2": 8}).uploads
    moodle.import_grades(grades.content)
    assert moodle.grades == {"1": "4", "2": "8"} and grades.students == ["1", "2"]
    (caution,) = grades.cautions
    assert "Ann Example (1), enter their 0 by hand" in caution and not reports.cautions


@LANGUAGES
@pytest.mark.parametrize(
    ("scale", "imported"),
    [(("Fail", "Pass"), []), (("1", "2", "5"), []), (("0", "5", "10"), ["1", "3"])],
)
def test_a_scale_gets_only_totals_that_mean_the_same_on_it(read, header, words, scale, imported):
    sheet = worksheet(header.replace("Maximum Grade", "Scale"), words[0], groups=False)
    taken = read(ONE_BY_ONE, roster=sheet.replace("10.00", '"' + "\n".join(scale) + '"'))
    totals, moodle = {"1": 5, "2": 7.5, "3": 0}, Moodle(dict.fromkeys(PEOPLE, ""), {}, None, words)
    moodle.scale = scale
    (grades,) = taken.returned(totals, published=False).uploads
    moodle.import_grades(grades.content)
    assert [id for id, grade in moodle.grades.items() if grade] == imported == grades.students
    (caution,) = grades.cautions
    assert [id for id in totals if f"({id})" not in caution] == imported


def test_a_date_in_another_language_needs_the_tick_from_the_first(read):
    sheet = worksheet(GERMAN, GERMAN_WORDS[0], groups=False)
    sheet = sheet.replace("Friday, 5 March 2027, 9:10 AM", "Freitag, 5. März 2027, 09:10")
    made, warnings = read(ONE_BY_ONE, roster=sheet).back({"2": 8})
    moodle = Moodle({"2": "7"}, words=GERMAN_WORDS)
    moodle.import_grades(made["moodle_upload.csv"])
    assert moodle.grades == {"2": "7"} and "even the first time" in warnings
    moodle.import_grades(made["moodle_upload.csv"], allow_updating=True)
    assert moodle.grades == {"2": "8"}
