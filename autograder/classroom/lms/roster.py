"""Who is in the class: any table with a column of IDs, email addresses or names."""

import re
import unicodedata
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from datetime import datetime

from autograder.classroom.dates import lms_time, parse_time
from autograder.classroom.names import clean, letters, loose
from autograder.classroom.sheets import Sheet, cell, title_key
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
    may_be_group: bool = False  # if so, the ID alone does not say who this is

    def __post_init__(self) -> None:
        self.id, self.name = clean(self.id), clean(self.name)

    @property
    def labels(self) -> list[str]:
        return [self.id, *self.aliases]


@dataclass
class Roster:
    label: str  # the file's name
    system: str
    sheet: Sheet
    people: list[Person] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    teams: set[str] = field(default_factory=set)  # the keys of the groups that --groups names

    def cells(self, person: Person) -> list[str]:
        return self.sheet.rows[person.row - 1]


def has_roster_titles(row: list[str]) -> bool:
    return not {*IDS, *NAMES}.isdisjoint(map(title_key, row))


def columns(sheet: Sheet, titles: Sequence[str]) -> list[int]:
    return [at for title in titles if (at := sheet.column(title)) is not None]


def name_columns(sheet: Sheet) -> list[int]:
    whole = columns(sheet, NAMES)[:1]
    return whole or [*columns(sheet, LAST_NAMES)[:1], *columns(sheet, FIRST_NAMES)[:1]]


def id_columns(sheet: Sheet) -> list[int]:
    """A column "student" holds names, unless there is no other."""
    ids = columns(sheet, IDS)
    return [at for at in ids if at not in name_columns(sheet)] or ids


def read_people(
    roster: Roster, ids: Sequence[int], names: Sequence[int], skipped: Collection[int] = ()
) -> Roster:
    """Fill in the roster's people from these columns. Only the rows `skipped` go unmentioned."""
    sheet, people = roster.sheet, dict[str, Person]()
    group_at, typed_at = sheet.column(*GROUPS), sheet.column("submitted")
    edition_at = sheet.column("edition")
    exported_at = sheet.column("last modified (submission)", "submission date", "submission time")
    for number, row in sheet.body():
        if number in skipped:
            continue
        place = f"{roster.label}, row {number}"
        labels = [text for at in ids if letters(text := cell(row, at))]
        name = ", ".join(filter(None, (cell(row, at) for at in names)))
        if not labels and not letters(name):
            roster.warnings.append(f"{place} has no ID and no name, so it was left out.")
            continue
        person = Person(next(iter(labels), name), name, labels, row=number)
        if re.fullmatch(r"\d[.,]\d+E\+\d+", person.id):
            cause = f"a spreadsheet has rounded the ID to {person.id}"
            raise Refused(f"{place}: {cause}. Use the file as it was exported.")
        person.group = group_name(cell(row, group_at))
        try:
            typed = cell(row, typed_at)
            person.submitted = parse_time(typed) if typed else lms_time(cell(row, exported_at))
            if letters(edition := cell(row, edition_at)):
                person.edition = edition_label(edition)
        except (ValueError, Refused) as error:
            raise Refused(f"{place}: {str(error).rstrip('.')}.") from error
        if (earlier := people.setdefault(person.id, person)) is not person:
            _repeat(roster, earlier, person)
    roster.people = list(people.values())
    return roster


def group_name(text: str) -> str:
    """A dash or "none" in the column is not the name of a group."""
    is_symbols = not text.isascii() and not letters(text) and text not in "–—"
    return clean(text) if is_symbols or letters(text) not in NO_GROUP else ""


def group_key(name: str) -> str:
    """The same however a group's name was typed. Its signs count: A+ is not A-."""
    return re.sub(r"[\s_]|\.$", "", unicodedata.normalize("NFKC", loose(name)))


def _repeat(roster: Roster, earlier: Person, person: Person) -> None:
    rows = f"{roster.label}, rows {earlier.row} and {person.row}"
    if earlier.name != person.name:
        raise Refused(f"{rows}: two students have the ID {person.id}.")
    if earlier.group and person.group and group_key(earlier.group) != group_key(person.group):
        raise Refused(f"{rows}: {person.id} is in both {earlier.group} and {person.group}.")
    if earlier.edition and person.edition and earlier.edition != person.edition:
        raise Refused(f"{rows}: {person.id} has two editions.")
    earlier.group = earlier.group or person.group
    earlier.edition = earlier.edition or person.edition
    roster.warnings.append(f"{rows} are both {person.id}, and were taken for one student.")
