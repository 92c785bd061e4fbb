"""GitHub Classroom: its roster, and clones named <user>, <assignment>-<user> or after a group."""

from collections import Counter

from autograder.classroom.lms.download import HandIn
from autograder.classroom.lms.groups import Groups
from autograder.classroom.lms.plain import Plain, find_groups
from autograder.classroom.lms.roster import (
    Person,
    Roster,
    columns,
    id_columns,
    name_columns,
    read_people,
)
from autograder.classroom.names import Directory
from autograder.classroom.sheets import Sheet, title_key

USER = "github username"


class GitHubClassroom(Plain):
    name = "GitHub Classroom"

    def find_owners(self, hand_ins: list[HandIn], roster: Roster) -> None:
        groups, people = Groups(roster.people), Directory((p, p.labels) for p in roster.people)
        # Both halves may have hyphens, so the assignment's is the start that fits the most clones.
        starts = Counter(
            each.id[:at]
            for each in hand_ins
            for at in range(len(each.id))
            if (at == 0 or each.id[at - 1] == "-")
            and (people.find(each.id[at:]) or groups.find(each.id[at:]))
        )
        start = max(starts, key=lambda text: (starts[text], -len(text)), default="")
        if 2 * sum(each.id.startswith(start) for each in hand_ins) < len(hand_ins):
            start = ""  # only the first half of a stranger's name
        names = [each.id.removeprefix(start) for each in hand_ins]
        find_groups(hand_ins, names, roster)
        for hand_in, name in zip(hand_ins, names, strict=True):
            if hand_in.authors and len(found := people.find(name)) == 1:
                hand_in.authors = [Person(found[0].id, aliases=[hand_in.id])]

    def is_export(self, rows: list[list[str]]) -> bool:
        return USER in map(title_key, rows[0])

    def read_roster(self, sheet: Sheet, label: str) -> Roster:
        """The identifier is staff's own: a name, an ID or an address. The name is the profile's."""
        ids = [*columns(sheet, ["identifier", "roster identifier"]), *id_columns(sheet)]
        roster = Roster(label, self.name, sheet)
        read_people(roster, [*ids, *columns(sheet, [USER])], name_columns(sheet))
        for person in roster.people:
            if " " in person.id:
                person.name = person.id
        return roster
