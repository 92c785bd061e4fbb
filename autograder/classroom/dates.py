"""Times, from an LMS and from staff. One that could mean two things is never guessed at."""

import re
from contextlib import suppress
from datetime import UTC, datetime

EXAMPLE = '"2027-03-04 23:59"'
YEAR_FIRST = re.compile(
    r"(\d{4})[-/.](\d\d?)[-/.](\d\d?)(?:T|,? +)(\d\d?):(\d\d)(?::(\d\d)(?:\.\d+)?)?"
    r" *([AP]M)? *(Z|[+-]\d\d(?::?\d\d)?)?"
)
WITH_MONTH_NAME = [
    f"{weekday}{date} {clock}"
    for weekday in ("%A ", "", "%a ")
    for date in ("%d %B %Y", "%B %d %Y", "%d %b %Y", "%b %d %Y")
    for clock in ("%I:%M %p", "%H:%M")
]


def parse_time(text: str) -> datetime:
    """A date and time, with its zone if it gives one. Raises ValueError, with the remedy."""
    text = " ".join(text.upper().split())
    if match := YEAR_FIRST.fullmatch(re.sub("(UTC|GMT)$", "Z", text)):
        year, month, day, hour, minute, second = (int(part or 0) for part in match.groups()[:6])
        if match[7] and 1 <= hour <= 12:
            hour = hour % 12 + 12 * (match[7] == "PM")
        with suppress(ValueError):
            zone = datetime.fromisoformat(f"2000-01-01T00:00{match[8] or ''}").tzinfo
            return datetime(year, month, day, hour, minute, second, tzinfo=zone)
    for form in WITH_MONTH_NAME:
        with suppress(ValueError):
            return datetime.strptime(text.replace(",", ""), form)
    if re.match(r"\d\d?[-/.]\d\d?[-/.]\d", text):
        raise ValueError(f"{text} could have the day or the month first. Write it like {EXAMPLE}")
    if ":" not in text:
        raise ValueError(f"{text} has no time of day. Write it like {EXAMPLE}")
    raise ValueError(f"{text} is not a date and time that can be read. Write it like {EXAMPLE}")


def lms_time(text: str) -> datetime | None:
    with suppress(ValueError):
        if re.fullmatch(r"\d{17}", text.strip()):  # older Sakai, in UTC
            return datetime.strptime(text.strip(), "%Y%m%d%H%M%S%f").replace(tzinfo=UTC)
        return parse_time(text) if ":" in text else None
    return None
