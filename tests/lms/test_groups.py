"""Groups in plain folders, the groups file, and GitHub Classroom."""

import pytest

from autograder.course.assignment import Assignment
from autograder.errors import Refused
from tests.classroom.support import PARTLY, RIGHT, zipped
from tests.lms.support import CODE, SHORT
from tests.support import COURSE

ROSTER = "id,name\n1,Ann Example\n2,Bo Sample\n3,Cy Madeup\n4,Di Invented\n5,Ed Nobody\n"
WITH_GROUPS = "id,Team\n1,Team 1\n2,TEAM1.\n3,Team 2\n4,Team 2\n5,-\n"
BY_NAME = (
    'name;group\n"Example, Ann";Team 1\nbo sample;Team 1\n\nCy Madeup;Team 2\nDi Invented;Team 2'
)
GITHUB = """"identifier","github_username","github_id","name","group_name"
"Ann Example","ann-e","91","Annie","Sea Gulls"
"s002","e","92","Bo Sample","Sea Gulls"
"Cy Madeup","","","",""
"","Stranger","94","",""
"""


@pytest.mark.parametrize("tables", [{"groups": WITH_GROUPS}, {"roster": ROSTER, "groups": BY_NAME}])
def test_an_upload_bears_the_groups_name_or_a_members(read, tables):
    taken = read({"team_1/composition.py": RIGHT, "4.zip": zipped(SHORT)}, **tables)
    assert taken.files == {"1": CODE, "2": CODE, "3": SHORT, "4": SHORT, "5": None}
    assert taken.teams == {"1": "Team 1", "2": "Team 1", "3": "Team 2", "4": "Team 2", "5": ""}
    assert not taken.intake.notices and not any(each.flags for each in taken.intake.students)


def test_members_who_upload_different_work_each_keep_their_own(read):
    files = {f"{id}/composition.py": RIGHT for id in "123"} | {"4/composition.py": PARTLY}
    taken = read(files, groups=WITH_GROUPS)
    assert taken.files == {"1": CODE, "2": CODE, "3": CODE, "4": SHORT, "5": None}
    assert taken.teams == {"1": "Team 1", "2": "Team 1", "3": "", "4": "", "5": ""}
    assert taken.held == {"3", "4"}


@pytest.mark.parametrize("uploaders", ["1", "12", "134"])
@pytest.mark.parametrize("name", ["{}/composition.py", "x_{0}_90{0}_composition.py"])
def test_a_rosters_column_alone_shares_nothing(read, uploaders, name):
    taken = read({name.format(id): RIGHT for id in uploaders}, roster=WITH_GROUPS)
    assert taken.files == {id: CODE if id in uploaders else None for id in "12345"}
    assert not any(taken.teams.values()) and not taken.held


@pytest.mark.parametrize("name", ["team_1/composition.py", "team1_2_902_composition.py"])
def test_an_upload_that_bears_the_name_of_a_rosters_group_is_shared(read, name):
    taken = read({name: RIGHT}, roster=WITH_GROUPS)
    assert {id for id, files in taken.files.items() if files} == {"1", "2"}


def test_a_tutorial_group_is_not_the_team_of_the_same_name(read):
    roster = "id,group\n1,A\n2,A\n3,A\n4,B\n5,B\n"
    files = {"1/composition.py": RIGHT, "4/composition.py": PARTLY}
    taken = read(files, roster=roster, groups="id,group\n1,A\n2,A\n")
    assert taken.files == {"1": CODE, "2": CODE, "3": None, "4": SHORT, "5": None}


@pytest.mark.parametrize(
    ("other", "owners"), [("", {"2 (upload)"}), ("3", {"2", "3"}), ("9", {"1", "2", "3"})]
)
def test_a_name_that_is_a_students_and_a_groups(read, other, owners):
    files = {f"{name}/composition.py": RIGHT for name in ("2", other) if name}
    taken = read(files, roster="id,group\n1,2\n2,9\n3,2\n")
    assert {id for id, files in taken.files.items() if files} == owners
    assert taken.held == owners - {"1", "2", "3"}


def test_a_roster_ties_students_to_editions_and_a_team_needs_one(read):
    markov = Assignment(COURSE, "markov")
    roster = "id,group,edition\n1,A,spring\n2,A,autumn\n3,B,spring\n4,B,\n"
    taken = read({"A/composition.py": RIGHT, "B/composition.py": RIGHT}, markov, roster=roster)
    assert [taken.students[id].edition for id in "1234"] == ["spring", "autumn", "spring", ""]
    assert taken.held == {"1", "2"}


def test_two_uploads_for_one_group_go_to_nobody(read):
    taken = read({"team_1/composition.py": RIGHT, "Team-1.zip": zipped(SHORT)}, roster=WITH_GROUPS)
    assert taken.files["1"] is None and sum(map(bool, taken.files.values())) == 2
    assert len({team for team in taken.teams.values() if team}) == len(taken.held) == 2


def test_no_row_is_dropped_in_silence(read):
    roster, groups = ROSTER + "1,Ann Example\n-,\n", "id,group\n1,A\n9,A\n"
    notices = read({"A/composition.py": RIGHT}, roster=roster, groups=groups).intake.notices
    assert [notice.partition(" row")[2][:10] for notice in notices] == [
        "s 2 and 7 ", " 8 has no ", " 3: no sin"
    ]  # fmt: skip


@pytest.mark.parametrize(
    ("groups", "cause"),
    [
        ("id,colour\n1,red\n", 'needs a column "group"'),
        ("id,group\n1,A\n1,B\n", "rows 2 and 3: 1 is in both A and B"),
        ("id,name,group\n1,,A\n,Ann Example,B\n", "rows 2 and 3: Ann Example is in two groups"),
    ],
)
def test_a_bad_groups_file_is_refused(read, groups, cause):
    with pytest.raises(Refused, match=cause):
        read({"1/composition.py": RIGHT}, roster=ROSTER, groups=groups)


@pytest.mark.parametrize("start", ["", "set-1-"])
def test_github_classroom(read, start):
    clones = {"ann-e": RIGHT, "e": PARTLY, "stranger": RIGHT, "who-e": RIGHT}
    files = {f"clones/{start}{user}/composition.py": code for user, code in clones.items()}
    taken = read(files, roster=GITHUB.replace("Sea Gulls", ""))
    assert taken.files.pop(f"{start}who-e") == CODE
    assert taken.files == {"Ann Example": CODE, "s002": SHORT, "Cy Madeup": None, "Stranger": CODE}
    assert [taken.students[id].name for id in ("Ann Example", "s002")] == [
        "Ann Example",
        "Bo Sample",
    ]
    assert f"{start}e" in taken.students["s002"].aliases


def test_a_group_assignment_of_github_classroom(read):
    taken = read({"set-1-sea-gulls/composition.py": RIGHT}, roster=GITHUB)
    assert taken.files == {"Ann Example": CODE, "s002": CODE, "Cy Madeup": None, "Stranger": None}
