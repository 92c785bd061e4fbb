"""For any class: each total and each report reaches its own student, and nothing else changes."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from autograder.classroom.sheets import number, render
from autograder.errors import Refused
from tests.classroom.support import zipped
from tests.lms.importers import Blackboard, Brightspace, Canvas, Moodle, Sakai
from tests.lms.support import page, take_in

BEFORE = "77"  # everyone's grade in the LMS beforehand
words = st.sampled_from(
    ["Ann", "Zoë", "O'Neil", "de la Mer", "李", "comments", "Team", "A-B", "(Jo)"]
)
students = st.fixed_dictionaries(
    {
        "first": words,
        "last": words,
        "uploads": st.booleans(),
        "total": st.none() | st.integers(0, 40).map(lambda quarters: quarters / 4),
    }
)
classes = st.dictionaries(st.integers(1, 3000).map(str), students, min_size=1, max_size=6).filter(
    lambda people: any(each["uploads"] for each in people.values())
)


def code(id):
    return f"owner = {id}".encode()


def there_and_back(gc, folders, people, name_of, roster):
    path = folders.mktemp("class") / "download.zip"
    files = {name_of(id, each): code(id) for id, each in people.items() if each["uploads"]}
    path.write_bytes(zipped(files))
    taken = take_in(path, gc, roster=render(roster))
    assert taken.files == {
        id: {"composition.py": code(id)} if each["uploads"] else None for id, each in people.items()
    }
    totals = {id: each["total"] for id, each in people.items() if each["total"] is not None}
    expected = dict.fromkeys(people, BEFORE) | {id: number(total) for id, total in totals.items()}
    made, said = taken.back(totals)
    return made | {"said": said}, expected, totals.keys()


@given(classes)
def test_canvas(gc, tmp_path_factory, people):
    def name_of(id, each):
        name = "".join(filter(str.isalnum, each["last"] + each["first"])).lower()
        return f"{name}_{id}_{id}0_composition.py"

    roster = [["Student", "ID", "Section", "gc (9)"]]
    roster += [[f"{each['last']}, {each['first']}", id, "", BEFORE] for id, each in people.items()]
    made, expected, final = there_and_back(gc, tmp_path_factory, people, name_of, roster)
    canvas = Canvas({(id, "9"): BEFORE for id in people}, {f"{id}0": ([id], "") for id in people})
    canvas.import_grades(made["canvas_upload.csv"])
    canvas.import_feedback(made["canvas_feedback.zip"])
    assert {id: grade for (id, _), grade in canvas.grades.items()} == expected
    assert canvas.feedback == {
        id: [("", f"# Report of {id}.\n".encode())] for id in final if people[id]["uploads"]
    }


@given(classes)
def test_moodle(gc, tmp_path_factory, people):
    def name_of(id, each):
        return f"{each['first']} {each['last']}_{id}_assignsubmission_file/composition.py"

    roster = [["Identifier", "Full name", "Grade", "Last modified (grade)", "Feedback comments"]]
    for id, each in people.items():
        roster.append([f"Participant {id}", f"{each['first']} {each['last']}", "", "-", ""])
    made, expected, final = there_and_back(gc, tmp_path_factory, people, name_of, roster)
    moodle = Moodle(dict.fromkeys(people, BEFORE))
    moodle.import_grades(made["moodle_upload.csv"])
    moodle.import_feedback(made["moodle_feedback.zip"])
    for id in (id for id in final if people[id]["total"] == 0):
        assert f"({id})" in made["said"].partition("skips a grade of 0")[2]
        moodle.grades[id] = "0"  # by hand
    assert moodle.grades == expected and not moodle.comments
    assert moodle.feedback == {id: {"report.html": page(id).encode()} for id in final}


@given(classes, st.sampled_from("/_"))
def test_sakai(gc, tmp_path_factory, people, joint):
    def name_of(id, each):
        folder = f"{each['last']}, {each['first']}({id})"
        return "GC/" + joint.join([folder, "Submission attachment(s)", "composition.py"])

    roster = [["Display ID", "ID", "Last Name", "First Name", "grade"]]
    roster += [[id, id, each["last"], each["first"], ""] for id, each in people.items()]
    made, expected, final = there_and_back(gc, tmp_path_factory, people, name_of, roster)
    sakai = Sakai(dict.fromkeys(people, BEFORE))
    sakai.upload_all(made["sakai_upload.zip"])
    assert sakai.grades == expected and sakai.comments.keys() == final
    assert sakai.feedback == {id: {"report.html": page(id).encode()} for id in final}


@given(classes, st.sampled_from(["GC", "HW_1_2", "a_attempt"]))
def test_blackboard(gc, tmp_path_factory, people, title):
    people = {f"u_{id}": each for id, each in people.items()}

    def name_of(id, each):
        return f"{title}_{id}_attempt_2027-03-04-10-22-01_composition.py"

    roster = [["Last Name", "First Name", "Username", "gc [Total Pts: 10 Score] |9"]]
    roster += [[each["last"], each["first"], id, BEFORE] for id, each in people.items()]
    made, expected, final = there_and_back(gc, tmp_path_factory, people, name_of, roster)
    blackboard = Blackboard({(id, "9"): BEFORE for id in people})
    blackboard.upload(made["blackboard_upload.xls"])
    blackboard.upload(made["blackboard_feedback.xls"])
    assert {id: grade for (id, _), grade in blackboard.grades.items()} == expected
    assert blackboard.feedback == {id: f"<pre>Report of {id}.<br></pre>" for id in final}


@given(classes, st.sampled_from(["/", " - "]))
def test_brightspace(gc, tmp_path_factory, people, joint):
    def name_of(id, each):
        name = f"{each['first']} {each['last']} No{id}"
        return f"{id}-555 - {name} - Mar 4, 2027 911 PM{joint}composition.py"

    roster = [["Username", "Last Name", "First Name", "gc Points Grade", "End-of-Line Indicator"]]
    for id, each in people.items():
        roster.append([f"#{id}", f"{each['last']} No{id}", each["first"], BEFORE, "#"])
    made, expected, final = there_and_back(gc, tmp_path_factory, people, name_of, roster)
    brightspace = Brightspace({(id, "gc"): BEFORE for id in people})
    brightspace.import_grades(made["brightspace_upload.csv"])
    brightspace.add_feedback_files(made["brightspace_feedback.zip"])
    assert {id: grade for (id, _), grade in brightspace.grades.items()} == expected
    assert brightspace.feedback == {
        id: {"report.html": page(id).encode()} for id in final if people[id]["uploads"]
    }


@given(
    st.booleans(),
    st.lists(st.sampled_from(["", "Team 1", "Team 2", "Team 12"]), min_size=1, max_size=6),
    st.sets(st.sampled_from(["s0", "s1", "s2", "s3", "team_1", "team-12", "other"]), min_size=1),
)
def test_nobody_gets_a_strangers_work_and_nothing_is_dropped(
    gc, tmp_path_factory, are_teams, teams, folders
):
    path = tmp_path_factory.mktemp("class") / "download.zip"
    path.write_bytes(zipped({f"{name}/composition.py": name.encode() for name in folders}))
    team_of = {f"s{at}": team for at, team in enumerate(teams)}
    table = render([["id", "group"], *team_of.items()])
    tables = {"roster": table, "groups": table if are_teams else None}
    named = {"team_1": "Team 1", "team-12": "Team 12"}
    if {*team_of, *teams}.isdisjoint(named.get(name, name) for name in folders):
        with pytest.raises(Refused, match="Nobody in the download"):
            take_in(path, gc, **tables)
        return
    taken = take_in(path, gc, **tables)
    source = {id: files and files["composition.py"].decode() for id, files in taken.files.items()}
    assert set(source.values()) - {None} == folders and source.keys() >= team_of.keys()
    owner = (team_of if are_teams else {}) | named
    for id, team in team_of.items():
        assert source[id] in (id, None) or owner[source[id]] == team != ""
    shared = {(team, source[id]) for id, team in taken.teams.items() if team}
    assert len(shared) == len(dict(shared))
