"""Groups in plain folders, the groups file, and GitHub Classroom."""

import pytest

from autograder.errors import Refused
from tests.classroom.support import PARTLY, RIGHT, zipped
from tests.lms.support import CODE, SHORT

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


@pytest.mark.parametrize("tables", [{"roster": WITH_GROUPS}, {"roster": ROSTER, "groups": BY_NAME}])
def test_an_upload_bears_the_groups_name_or_a_members(read, tables):
    taken = read({"team_1/composition.py": RIGHT, "4.zip": zipped(SHORT)}, **tables)
    assert taken.files == {"1": CODE, "2": CODE, "3": SHORT, "4": SHORT, "5": None}
    assert taken.teams == {"1": "Team 1", "2": "Team 1", "3": "Team 2", "4": "Team 2", "5": ""}
    assert not taken.intake.notices and not any(each.flags for each in taken.intake.students)


def test_members_who_upload_different_work_each_keep_their_own(read):
    files = {f"{id}/composition.py": RIGHT for id in "123"} | {"4/composition.py": PARTLY}
    taken = read(files, roster=WITH_GROUPS)
    assert taken.files == {"1": CODE, "2": CODE, "3": CODE, "4": SHORT, "5": None}
    assert taken.teams == {"1": "Team 1", "2": "Team 1", "3": "", "4": "", "5": ""}
    assert "The members of Team 2 uploaded different work" in taken.intake.notices[0]


def test_a_column_of_sections_gives_nobody_anothers_work(read):
    roster = "id,group\n" + "".join(f"s{n},Lab {n // 8}\n" for n in range(24))
    taken = read({f"s{n}/composition.py": b"x = %d" % n for n in range(17)}, roster=roster)
    assert taken.files["s17"] is None and not any(taken.teams.values())
    assert "sections" in taken.intake.notices[0]


def test_two_uploads_for_one_group_go_to_nobody(read):
    taken = read({"team_1/composition.py": RIGHT, "Team-1.zip": zipped(SHORT)}, roster=WITH_GROUPS)
    assert taken.files["1"] is None and sum(map(bool, taken.files.values())) == 2
    assert len({team for team in taken.teams.values() if team}) == 2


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
