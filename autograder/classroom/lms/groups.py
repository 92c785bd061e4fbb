"""Who works with whom, as the roster or a second file says."""

from collections.abc import Iterable

from autograder.classroom.lms.roster import GROUPS, Person, Roster
from autograder.classroom.names import Directory, letters, loose, spellings
from autograder.errors import Refused


class Groups:
    def __init__(self, people: Iterable[Person]) -> None:
        self.members: dict[str, list[Person]] = {}
        names: dict[str, str] = {}
        for person in people:
            if person.group:
                name = names.setdefault(loose(person.group), person.group)
                self.members.setdefault(name, []).append(person)
        self._exact = Directory((name, [name]) for name in self.members)
        self._squeezed = Directory((name, [letters(name)]) for name in self.members)

    def find(self, name: str) -> str:
        """The one group that a folder of this name is for, as Team 1 is for team_1; or ""."""
        found = self._exact.find(name) or self._squeezed.find(letters(name))
        return found[0] if len(found) == 1 else ""


def add_groups(roster: Roster | None, groups: Roster) -> Roster:
    """The roster with the second file's groups in it. With no roster, that file serves as one."""
    if groups.sheet.column(*GROUPS) is None:
        raise Refused(f'{groups.label} has no column "group". Give a row to each student.')
    if roster is None or not roster.people:
        return groups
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
        if loose((earlier := seen.setdefault(person, member)).group) != loose(member.group):
            rows = f"{groups.label}, rows {earlier.row} and {member.row}"
            raise Refused(f"{rows}: {person.name or person.id} is in two groups.")
        person.group = member.group or person.group
        person.aliases += member.labels
    return roster
