"""Who is in the class, and who works with whom: any table with IDs, email addresses or names."""

import re
import unicodedata
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from datetime import datetime

from autograder.classroom.dates import lms_time, parse_time
from autograder.classroom.names import Directory, clean, letters, loose, spellings
from autograder.classroom.sheets import Sheet, cell
from autograder.course.parameters import edition_label
from autograder.errors import Refused

IDS = (
    *("id", "canvas user id", "student id", "sid", "student number", "id number"),
    *("user id", "userid", "sis user id", "sis login id", "display id", "username", "login"),
    *("netid", "email", "e-mail", "email address", "login id", "student"),
)
NAMES = ("name", "full name", "student name", "student")
FIRST_NAMES = ("first name", "firstname", "given name", "first")
LAST_NAMES = ("last name", "lastname", "surname", "family name", "last")
GROUPS = ("group", "group name", "team", "team name")
NO_GROUP = {"", "none", "na", "nogroup", "noteam", "solo", "alone", "individual"}


@dataclass(eq=False)
class Person:
    """Someone as a roster or a download names them."""

    id: str
    name: str = ""
    aliases: list[str] = field(default_factory=list)  # every ID, and the email address
    group: str = ""
    edition: str = ""
    submitted: datetime | None = None
    row: int = 0  # in the roster, as a spreadsheet numbers it
    cells: list[str] = field(default_factory=list)  # of that row

    def __post_init__(self) -> None:
        self.id, self.name = clean(self.id), clean(self.name)

    @property
    def labels(self) -> list[str]:
        return [self.id, *self.aliases]


@dataclass
class Roster:
    """With no arguments, it stands for the lack of one."""

    label: str = ""  # the file's name
    system: str = ""
    sheet: Sheet = field(default_factory=lambda: Sheet([[]], 0, ","))
    people: list[Person] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    teams: set[str] = field(default_factory=set)  # the keys of the groups that --groups names
    names_clones: bool = False  # whether it has the user names after which git clones are named

    def columns(self, *titles: str) -> list[int]:
        return [at for title in titles if (at := self.sheet.column(title)) is not None]

    @property
    def name_columns(self) -> list[int]:
        halves = [*self.columns(*LAST_NAMES)[:1], *self.columns(*FIRST_NAMES)[:1]]
        return self.columns(*NAMES)[:1] or halves

    @property
    def id_columns(self) -> list[int]:
        """A column "student" holds names, unless there is no other."""
        ids = self.columns(*IDS)
        return [at for at in ids if at not in self.name_columns] or ids

    def by_label(self) -> Directory[Person]:
        return Directory((each, each.labels) for each in self.people)

    def by_name(self) -> Directory[Person]:
        return Directory((each, spellings(each.name)) for each in self.people)

    def read(self, ids: Sequence[int], names: Sequence[int], skipped: Collection[int] = ()) -> None:
        """Fill in the people from these columns. Only the rows `skipped` go unmentioned."""
        sheet, people = self.sheet, dict[str, Person]()
        group_at, typed_at = sheet.column(*GROUPS), sheet.column("submitted")
        edition_at = sheet.column("edition")
        time_at = sheet.column("last modified (submission)", "submission date", "submission time")
        for number, row in (each for each in sheet.body() if each[0] not in skipped):
            place = f"{self.label}, row {number}"
            labels = [text for at in ids if letters(text := cell(row, at))]
            name = ", ".join(filter(None, (cell(row, at) for at in names)))
            if not labels and not letters(name):
                self.warnings.append(f"{place} has no ID and no name, so it was left out.")
                continue
            person = Person(next(iter(labels), name), name, labels, row=number, cells=row)
            if re.fullmatch(r"\d[.,]\d+E\+\d+", person.id):
                cause = f"a spreadsheet has rounded the ID to {person.id}"
                raise Refused(f"{place}: {cause}. Use the file as it was exported.")
            person.group = group_name(cell(row, group_at))
            try:
                typed = cell(row, typed_at)
                person.submitted = parse_time(typed) if typed else lms_time(cell(row, time_at))
                if letters(edition := cell(row, edition_at)):
                    person.edition = edition_label(edition)
            except (ValueError, Refused) as error:
                raise Refused(f"{place}: {str(error).rstrip('.')}.") from error
            if (earlier := people.setdefault(person.id, person)) is not person:
                self._repeat(earlier, person)
        self.people = list(people.values())

    def _repeat(self, earlier: Person, person: Person) -> None:
        rows = f"{self.label}, rows {earlier.row} and {person.row}"
        if earlier.name != person.name:
            raise Refused(f"{rows}: two students have the ID {person.id}.")
        if earlier.group and person.group and group_key(earlier.group) != group_key(person.group):
            raise Refused(f"{rows}: {person.id} is in both {earlier.group} and {person.group}.")
        if earlier.edition and person.edition and earlier.edition != person.edition:
            raise Refused(f"{rows}: {person.id} has two editions.")
        earlier.group = earlier.group or person.group
        earlier.edition = earlier.edition or person.edition
        self.warnings.append(f"{rows} are both {person.id}, and were taken for one student.")

    def with_groups(self, groups: "Roster") -> "Roster":
        """With no roster, the file of groups serves as one."""
        if not groups.columns(*GROUPS) or not groups.people:
            raise Refused(f'{groups.label} needs a column "group", and a row for each student.')
        self.teams = groups.teams = {group_key(each.group) for each in groups.people if each.group}
        if not self.people:
            return groups
        for person in self.people:
            if group_key(person.group) in self.teams:  # a tutorial group may have a team's name
                person.group = ""
        by_label, by_name, seen = self.by_label(), self.by_name(), dict[Person, Person]()
        self.warnings += groups.warnings
        self.names_clones |= groups.names_clones
        for member in groups.people:
            found = next(filter(None, map(by_label.find, member.labels)), [])
            found = found or by_name.find(letters(member.name or member.id))
            if len(found) != 1:
                self.warnings.append(
                    f"{groups.label}, row {member.row}: no single student of {self.label} is "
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
        return self


class Groups:
    def __init__(self, roster: Roster) -> None:
        self.members: dict[str, list[Person]] = {}
        self._names: dict[str, str] = {}
        for person in (each for each in roster.people if each.group):
            name = self._names.setdefault(group_key(person.group), person.group)
            self.members.setdefault(name, []).append(person)
        self._by_letters = Directory((name, [letters(name)]) for name in self.members)

    def find(self, name: str) -> str:
        """The one group that a folder of this name is for, as Team 1 is for team-1; or ""."""
        near = self._by_letters.find(letters(name))
        return self._names.get(group_key(name), near[0] if len(near) == 1 else "")


def group_name(text: str) -> str:
    """A dash or "none" in the column is not the name of a group."""
    is_symbols = not text.isascii() and not letters(text) and text not in "–—"
    return clean(text) if is_symbols or letters(text) not in NO_GROUP else ""


def group_key(name: str) -> str:
    """The same however a group's name was typed. Its signs count: A+ is not A-."""
    return re.sub(r"[\s_]|\.$", "", unicodedata.normalize("NFKC", loose(name)))
