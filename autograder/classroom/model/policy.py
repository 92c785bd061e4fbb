"""The due date, the late penalty, extensions and overrides, from one TOML file."""

import math
import tomllib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Annotated, Any, Literal
from zoneinfo import ZoneInfo, available_timezones

from pydantic import (
    AfterValidator,
    BeforeValidator,
    ConfigDict,
    Field,
    StringConstraints,
    ValidationError,
)

from autograder.classroom.dates import in_zone, parse_time
from autograder.classroom.names import Directory
from autograder.classroom.sheets import number
from autograder.classroom.student import Student
from autograder.course.manifest import Strict
from autograder.errors import Refused
from autograder.text import counted

Time = Annotated[datetime, BeforeValidator(lambda value: parse_time(str(value)))]
Percent = Annotated[float, Field(ge=0, le=100)]
Reason = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]


def _zone_exists(name: str) -> str:
    # EST and its like have no summer time, which is seldom what is meant.
    zones = {zone.lower(): zone for zone in available_timezones() if "/" in zone or zone == "UTC"}
    if zone := zones.get(name.strip().lower().replace(" ", "_")):
        return zone
    raise ValueError(f'{name} is not a zone\'s name, such as "America/New_York" or "UTC"')


class About(Strict):
    model_config = ConfigDict(coerce_numbers_to_str=True)
    student: str


class ExtensionEntry(About):
    due: Time
    reason: str = ""


class Submitted(About):
    at: Time


class OverrideEntry(About):
    question: str = ""  # the total, where there is none
    points: Annotated[float, Field(ge=0, allow_inf_nan=False)]
    reason: Reason


class ReleaseEntry(About):
    reason: str = ""


class Renamed(About):
    was: str  # the ID under which staff marked their work


class Rules(Strict):
    format_version: Literal[1] = 1
    due: Time | None = None
    time_zone: Annotated[str, AfterValidator(_zone_exists)] | None = None
    late_percent_per_day: Percent = 0
    late_percent_at_most: Percent = 100
    grace_minutes: Annotated[int, Field(ge=0, le=10**6)] = 0
    assume_on_time: bool = False
    extension: tuple[ExtensionEntry, ...] = ()
    submitted: tuple[Submitted, ...] = ()
    override: tuple[OverrideEntry, ...] = ()
    renamed: tuple[Renamed, ...] = ()
    release: tuple[ReleaseEntry, ...] = ()


@dataclass
class Lateness:
    days: int | None  # None if not known
    percent: float | None  # None if it depends on what is not known
    lines: list[str]  # for the report


class Policy:
    def __init__(self, label: str, text: str, students: Iterable[Student]) -> None:
        self.label = label
        self.rules = rules = _read_rules(label, text)
        self.zone = ZoneInfo(rules.time_zone) if rules.time_zone else None
        everyone = list(students)
        self.directories = [
            Directory((student, [student.id]) for student in everyone),
            Directory((student, [student.name, *student.aliases]) for student in everyone),
        ]
        self.teams: dict[str, list[Student]] = {}
        for student in everyone:
            self.teams.setdefault(student.team, []).append(student)
        self.directories.append(Directory((student, [student.team]) for student in everyone))
        self.unused: list[str] = []  # entries with nothing to apply to, as yet
        self.due = rules.due and self._exact(rules.due, "due")
        if not self.due and (rules.late_percent_per_day or rules.extension):
            raise Refused(f"{self.label} has a late penalty or an extension, but no `due`.")
        self.extensions = {
            student: (self._exact(entry.due, "extension"), entry.reason)
            for student, entry in self._by_student(rules.extension, "extension").items()
        }
        self.times = {
            student: self._exact(entry.at, "submitted")
            for student, entry in self._by_student(rules.submitted, "submitted").items()
        }
        self.renamed: dict[str, list[str]] = {}
        for student, entry in self._by_student(rules.renamed, "renamed").items():
            self.renamed.setdefault(entry.was, []).append(student.id)
        self.released = set(self._by_student(rules.release, "release"))
        self.overrides: dict[Student, list[OverrideEntry]] = {}
        for question in dict.fromkeys(entry.question for entry in rules.override):
            entries = [entry for entry in rules.override if entry.question == question]
            for student, entry in self._by_student(entries, "override").items():
                self.overrides.setdefault(student, []).append(entry)

    def _exact(self, moment: datetime, key: str) -> datetime:
        try:
            return in_zone(moment, self.zone)
        except ValueError as error:
            raise Refused(f"{self.label}: {key}: {error}.") from error

    def _by_student(self, entries: Iterable[Any], key: str) -> dict[Student, Any]:
        """A member's own entry goes before the group's."""
        own: dict[Student, Any] = {}
        shared: dict[Student, Any] = {}
        for entry in entries:
            found = next(filter(None, (d.find(entry.student) for d in self.directories)), [])
            chosen = shared if len(found) > 1 else own
            if len(found) > 1 and not (found[0].team and found == self.teams[found[0].team]):
                whom = " or ".join(student.label for student in found[:5])
                raise Refused(f"{self.label}: {key}: {entry.student} could be {whom}. Use the ID.")
            if not found:
                self.unused.append(f"{self.label}: {key}: there is no student {entry.student}.")
            elif found[0] in chosen:
                raise Refused(f"{self.label}: {key}: {entry.student} has two entries. Keep one.")
            else:
                chosen.update(dict.fromkeys(found, entry))
        return shared | own

    def overrides_of(
        self, student: Student, worth: Mapping[str, float], only_total: bool
    ) -> dict[str, OverrideEntry]:
        """By question, with "" for the total. `worth` has the most that each can earn."""
        chosen = {}
        for entry in self.overrides.get(student, []):
            place = f"{self.label}: override for {entry.student}"
            if entry.question and only_total:
                self.unused.append(f"{place}: there is no graded work, so set the total instead.")
                continue
            names = {name.casefold(): name for name in worth}
            typed = entry.question.strip().casefold()
            question = names.get(typed, names.get(f"q{typed}"))
            if question is None:
                known = ", ".join(filter(None, worth))
                raise Refused(f"{place}: there is no question {entry.question}, only {known}.")
            if entry.points > worth[question]:
                most = f"the {number(worth[question])} that {question or 'the assignment'} is worth"
                raise Refused(f"{place}: {number(entry.points)} is more than {most}.")
            if question in chosen:
                raise Refused(f"{place}: {question} has two entries. Keep one.")
            chosen[question] = entry
        return chosen

    def lateness(self, student: Student) -> Lateness:
        rules = self.rules
        if self.due is None:
            return Lateness(None if student.late else 0, 0, [])
        due, reason = self.extensions.get(student, (self.due, ""))
        lines = [f"Due {self._shown(self.due)}."]
        if student in self.extensions:
            because = f": {reason.rstrip('.')}" if reason else ""
            lines.append(f"Extended to {self._shown(due)}{because}.")
        moment = self.times.get(student, student.submitted)
        if moment is None:
            return self._without_time(student, lines)
        moment = self._exact(moment, f"the time at which {student.label} handed in")
        lines.append(f"Handed in {self._shown(moment)}.")
        # A deadline of 23:59 lasts to the end of that minute.
        over = _minute(moment) - _minute(due) - timedelta(minutes=rules.grace_minutes)
        days = max(0, math.ceil(over / timedelta(days=1)))
        if days:  # days go by the clock, so one may have 25 hours
            place = self.zone or due.tzinfo
            then, now = (_minute(t).astimezone(place).replace(tzinfo=None) for t in (due, moment))
            over = now - then - timedelta(minutes=rules.grace_minutes)
            days = max(1, math.ceil(over / timedelta(days=1)))
        percent = min(days * rules.late_percent_per_day, rules.late_percent_at_most)
        if days:
            lines.append(f"{counted(days, 'day')} late: {number(percent)}% off.")
        return Lateness(days, percent, lines)

    def _without_time(self, student: Student, lines: list[str]) -> Lateness:
        rules = self.rules
        if student.late is False or (student.late is None and rules.assume_on_time):
            return Lateness(0, 0, [*lines, "Handed in on time."])
        if not (rules.late_percent_per_day and rules.late_percent_at_most):
            return Lateness(None, 0, lines)
        is_flat = rules.late_percent_per_day >= rules.late_percent_at_most
        if student.late and is_flat and student not in self.extensions and not rules.grace_minutes:
            percent = rules.late_percent_at_most
            return Lateness(None, percent, [*lines, f"Late: {number(percent)}% off."])
        return Lateness(None, None, [*lines, "Staff have yet to enter when this was handed in."])

    def _shown(self, moment: datetime) -> str:
        local = moment.astimezone(self.zone or (self.due or moment).tzinfo)
        return f"{local.day} {local:%B %Y, %H:%M %Z}"


def _minute(moment: datetime) -> datetime:
    return moment.astimezone(UTC).replace(second=0, microsecond=0)


def _read_rules(label: str, text: str) -> Rules:
    try:
        return Rules.model_validate(tomllib.loads(text))
    except tomllib.TOMLDecodeError as error:
        hint = 'Dates, IDs and reasons go in straight quotes, like "2027-03-04 23:59".'
        raise Refused(f"{label}: {error}. {hint}") from error
    except ValidationError as error:
        causes = (
            f"{' '.join(str(p + 1 if isinstance(p, int) else p) for p in each['loc'])}: "
            + ("no such setting" if each["type"] == "extra_forbidden" else each["msg"])
            for each in error.errors()
        )
        raise Refused(f"{label}: {'; '.join(causes).replace('Value error, ', '')}.") from error
