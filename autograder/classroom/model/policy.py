"""The policy's TOML file, and how late an attempt is by its rules."""

import math
import tomllib
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Annotated, Literal, TypeVar
from zoneinfo import ZoneInfo, available_timezones

from pydantic import (
    AfterValidator,
    BeforeValidator,
    ConfigDict,
    Field,
    StringConstraints,
    ValidationError,
)

from autograder.classroom.dates import parse_time
from autograder.classroom.model.decisions import Extension
from autograder.classroom.sheets import number
from autograder.course.manifest import Strict
from autograder.errors import Refused
from autograder.text import counted

Time = Annotated[datetime, BeforeValidator(lambda value: parse_time(str(value)))]
Percent = Annotated[float, Field(ge=0, le=100)]
Reason = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]
Read = TypeVar("Read", bound=Strict)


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


class ReasonEntry(About):
    reason: str = ""


class Renamed(About):
    was: str  # the ID under which staff marked their work


class Rules(Strict):
    format_version: Literal[1] = 1
    due: Time | None = None
    closes: Time | None = None
    attempt: Literal["latest", "best"] = "latest"
    time_zone: Annotated[str, AfterValidator(_zone_exists)] | None = None
    late_percent_per_day: Percent = 0
    late_percent_at_most: Percent = 100
    grace_minutes: Annotated[int, Field(ge=0, le=10**6)] = 0
    assume_on_time: bool = False
    extension: tuple[ExtensionEntry, ...] = ()
    submitted: tuple[Submitted, ...] = ()
    override: tuple[OverrideEntry, ...] = ()
    renamed: tuple[Renamed, ...] = ()
    release: tuple[ReasonEntry, ...] = ()
    excused: tuple[ReasonEntry, ...] = ()


@dataclass
class Lateness:
    days: int | None  # None if not known
    percent: float | None  # None if it, or being in time to count, depends on what is not known
    lines: list[str]  # for the report
    is_closed: bool = False  # whether it came too late to count


class Policy:
    """The rules for everyone. Its entries about students count only through the log."""

    def __init__(self, label: str, text: str) -> None:
        self.label, self.text = label, text
        self.rules = rules = read_rules(Rules, label, text)
        self.zone = ZoneInfo(rules.time_zone) if rules.time_zone else None
        self.due = rules.due and self.exact(rules.due, "due")
        self.closes = rules.closes and self.exact(rules.closes, "closes")
        if not self.due and (rules.late_percent_per_day or rules.extension):
            raise Refused(f"{label} has a late penalty or an extension, but no `due`.")
        if self.due and self.closes and self.closes < self.due:
            raise Refused(f"{label}: `closes` is before `due`.")

    def exact(self, moment: datetime, key: str) -> datetime:
        if moment.tzinfo:
            return moment
        shown, place = f"{moment:%Y-%m-%d %H:%M}", f"{self.label}: {key}"
        if self.zone is None:
            remedy = 'Add one, like time_zone = "Europe/Lisbon".'
            raise Refused(f"{place}: {shown} has no time zone. {remedy}")
        first, second = (moment.replace(tzinfo=self.zone, fold=fold) for fold in (0, 1))
        if first.utcoffset() != second.utcoffset():
            remedy = f"Give its offset, like {shown} -05:00."
            raise Refused(f"{place}: the clocks change at {shown}. {remedy}")
        return first

    def minute(self, moment: datetime) -> datetime:
        """A deadline of 23:59 lasts to the end of that minute, so seconds never count."""
        zoned = moment if moment.tzinfo else moment.replace(tzinfo=self.zone or UTC)
        return zoned.astimezone(UTC).replace(second=0, microsecond=0)

    def lateness(
        self, moment: datetime | None, late: bool | None, extension: Extension | None = None
    ) -> Lateness:
        """`late` is Canvas's marker."""
        rules, due, closes, lines = self.rules, self.due, self.closes, []
        if not (due or closes):
            return Lateness(None if late else 0, 0, [])
        if due:
            lines.append(f"Due {self.shown(due)}.")
        if due and extension:
            because = f": {extension.reason.rstrip('.')}" if extension.reason else ""
            lines.append(f"Extended to {self.shown(extension.due)}{because}.")
            gained = self.on_clock(extension.due) - self.on_clock(due)
            closes = closes and max(closes, self.on_clock(closes) + gained)
            due = extension.due
        if closes:
            lines.append(f"Work counts until {self.shown(closes)}.")
        if moment is None:
            return self._without_time(late, bool(extension), lines)
        moment, grace = self.minute(moment), timedelta(minutes=rules.grace_minutes)
        lines.append(f"Handed in {self.shown(moment)}.")
        days = 0
        if due and moment - self.minute(due) > grace:
            over = self.on_clock(moment) - self.on_clock(due).replace(second=0) - grace
            days = max(1, math.ceil(over / timedelta(days=1)))
        percent = min(days * rules.late_percent_per_day, rules.late_percent_at_most)
        if days:
            lines.append(f"{counted(days, 'day')} late: {number(percent)}% off.")
        return Lateness(days, percent, lines, bool(closes and moment - self.minute(closes) > grace))

    def _without_time(self, late: bool | None, is_extended: bool, lines: list[str]) -> Lateness:
        rules = self.rules
        if late is False or (late is None and rules.assume_on_time):
            return Lateness(0, 0, [*lines, "Handed in on time."])
        unknown = Lateness(None, None, [*lines, "Staff have yet to enter when this was handed in."])
        if self.closes:
            return unknown
        if not (rules.late_percent_per_day and rules.late_percent_at_most):
            return Lateness(None, 0, lines)
        is_flat = rules.late_percent_per_day >= rules.late_percent_at_most
        if late and is_flat and not is_extended and not rules.grace_minutes:
            percent = rules.late_percent_at_most
            return Lateness(None, percent, [*lines, f"Late: {number(percent)}% off."])
        return unknown

    def on_clock(self, moment: datetime) -> datetime:
        """In the class's zone, where sums and differences go by the clock, summer time or not."""
        return moment.astimezone(self.zone or (self.due or self.closes or moment).tzinfo)

    def shown(self, moment: datetime) -> str:
        local = self.on_clock(moment) if moment.tzinfo else moment
        return f"{local.day} {local:%B %Y, %H:%M %Z}".strip()


def read_rules(kind: type[Read], label: str, text: str) -> Read:
    try:
        return kind.model_validate(tomllib.loads(text))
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
