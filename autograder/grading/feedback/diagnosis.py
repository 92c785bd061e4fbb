"""Making the message of a failed check more useful. Nothing here moves a mark."""

import hashlib
import re
from collections.abc import Sequence

from autograder.checks.calls import show
from autograder.grading.cases import Observation
from autograder.grading.student import StudentFixture
from autograder.submission.notebooks import place_of

DIAGNOSIS_SECONDS = 2


def ending(seen: Observation) -> str:
    return seen.reply.failure.kind if seen.reply.failure else show(seen.reply.value)


def failure_key(student: StudentFixture) -> str:
    """Equal for all who fail the same cases of a check with the same values or exceptions."""
    numbered = enumerate(student.clues.observations)
    endings = [(number, ending(seen)) for number, seen in numbered if seen.complaint]
    return hashlib.sha256(ascii(endings).encode()).hexdigest()[:16] if endings else ""


def where_defined(student: StudentFixture, message: str) -> str:
    """A line that points to the function, unless `message` already names a line of its file."""
    module = student.manifest.module_of.get(student.target)
    source = (student.program.submission.content(module) if module else None) or b""
    found = list(re.finditer(rb"(?m)^def +%s\b" % student.target.encode(), source))
    if not (module and found):
        return ""
    place = place_of(module, source, source[: found[-1].start()].count(b"\n") + 1)
    is_named = f"{place.rpartition(', line')[0]}, line" in message
    return "" if is_named else f"\nYour {student.target} starts in {place}."


def side_effect_of_a_part(student: StudentFixture, earlier: Sequence[StudentFixture]) -> str:
    """A part can pass all of its checks, and yet spoil a value that its caller uses again."""
    if not (parts := student.manifest.parts_of(student.target)):
        return ""
    program = student.program.for_feedback(DIAGNOSIS_SECONDS)
    for part_check in (
        each for each in earlier if each.target in parts and each.clues.observations
    ):
        part, arguments = part_check.target, part_check.clues.observations[0].call.packed[0]
        place = program.call(part, arguments, action="changed_argument").value
        if type(place) is int and 0 < place < 100:
            return (
                f"\nYour {part} changes its argument number {place} in place, as `+=` does to an "
                f"array. If you use that value again after calling it, have it work on a copy."
            )
    return ""
