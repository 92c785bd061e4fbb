"""Who works with whom, as the roster or a second file says."""

from collections.abc import Iterable

from autograder.classroom.lms.roster import GROUPS, Person, Roster, group_key
from autograder.classroom.names import Directory, letters, spellings
from autograder.errors import Refused


class Groups:
    def __init__(self, people: Iterable[Person]) -> None:
        self.members: dict[str, list[Person]] = {}
        self._names: dict[str, str] = {}
        for person in people:
            if person.group:
                name = self._names.setdefault(group_key(person.group), person.group)
                self.members.setdefault(name, []).append(person)
        self._by_letters = Directory((name, [letters(name)]) for name in self.members)

    def find(self, name: str) -> str:
        """The one group that a folder of this name is for, as Team 1 is for team-1; or ""."""
        near = self._by_letters.find(letters(name))
        return self._names.get(group_key(name), near[0] if len(near) == 1 else "")


def add_groups(roster: Roster | None, groups: Roster) -> Roster:
    """The roster with the second file's groups in it. With no roster, that file serves as one."""
    if groups.sheet.column(*GROUPS) is None or not groups.people:
        raise Refused(f'{groups.label} needs a column "group", and a row for each student.')
    groups.teams = {group_key(member.group) for member in groups.people if member.group}
    if roster is None or not roster.people:
        return groups
    roster.teams = groups.teams
    for person in roster.people:
        if group_key(person.group) in roster.teams:  # a tutorial group may have a team's name
            person.group = ""
    by_label = Directory((person, person.labels) for person in roster.people)
    by_name = Directory((person, spellings(person.name)) for person in roster.people)
    roster.warnings += groups.warnings
    seen: dict[Person, Person] = {}
    for member in groups.people:
        found = next(filter(None, map(by_label.find, member.labels)), [])
        found = found or by_name.find(letters(member.name or member.id))
        if len(found) != 1:
            roster.warnings.append(
                f"{groups.label}, row {member.row}: no single student of {roster.label} is "
                f"{member.name or member.id}, so the row was left out."
            )
            continue
        (person,) = found
        earlier = seen.setdefault(person, member)
        if group_key(earlier.group) != group_key(member.group):
            rows = f"{groups.label}, rows {earlier.row} and {member.row}"
            raise Refused(f"{rows}: {person.name or person.id} is in two groups.")
        person.group, person.edition = member.group, person.edition or member.edition
        person.aliases += member.labels
    return roster
