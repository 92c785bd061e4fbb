"""`FLAG.txt`: name, ID, hours and the honour pledge. It has no points; staff hear of gaps."""

import re

from autograder.course.manifest import FLAG_FILE
from autograder.text import decode

FIELDS = {
    "name": r"\bname\b",
    "ID": r"id\b",
    "hours": r"\bhours?\b",
    "pledge": r"pledge|honou?r|standard",
}
MAX_BYTES = 20_000


def pledge_problem(content: bytes | None) -> str | None:
    if content is None:
        return f"{FLAG_FILE} is missing."
    values = _read_fields(decode(content[:MAX_BYTES]))
    if not re.fullmatch(r"\W*(yes|y|true)\W*", values.get("pledge", ""), re.IGNORECASE):
        return f"The pledge in {FLAG_FILE} is not signed: its answer is not yes."
    if empty := [field for field in FIELDS if not values.get(field)]:
        return f"{FLAG_FILE} gives no {' and no '.join(empty)}."
    if not re.match(r"\d+(?![\d.,])", values["hours"]):
        return f"The hours in {FLAG_FILE} are not a whole number."
    return None


def _read_fields(text: str) -> dict[str, str]:
    """A value follows its label on the same line, or on the next that is not blank."""
    values: dict[str, str] = {}
    waiting = None
    for line in filter(str.strip, text.split("\n")):
        label, *rest = re.split(r"[:=?](?=[^:=?]*$)", line, maxsplit=1)
        named = [name for name, words in FIELDS.items() if re.search(words, label, re.IGNORECASE)]
        if rest and named:
            values[named[-1]] = rest[0].strip()
            waiting = None if values[named[-1]] else named[-1]
        elif waiting:
            values[waiting], waiting = line.strip(), None
    return values
