"""The made-up classes that are timed. Most students have mistakes, and each has their own code."""

import random
from pathlib import Path

from autograder.classroom.made_up import write_class
from autograder.course.assignment import Assignment
from autograder.course.layout import Course

OWN_LINES = 25  # added to each module
LINES = (
    "x = {}",
    "y = [{} for x in {}]",
    "if {}: return {}",
    "for x in {}: y += {}",
    "while {}: x -= {}",
)
TERMS = ("{} + {}", "{} * {}", "({} < {})", "len({})", "sum({}, {})", "y[{}]", "[{}, {}]", "-{}")


def made_up(course: Course, name: str, count: int, folder: Path) -> Path:
    download = folder / f"{name}-{count}"
    if not download.exists():
        assignment, chance = Assignment(course, name), random.Random(0)
        write_class(assignment, download, count)
        for work in sorted(download.iterdir()):
            for module in assignment.manifest.modules:
                with (work / module).open("a", encoding="utf-8") as file:
                    file.write(unused_function(chance))
    return download


def unused_function(chance: random.Random) -> str:
    """Comments and names do not count as a difference, so the similarity step needs this."""

    def term(depth: int) -> str:
        if not depth:
            return chance.choice(("x", "y", str(chance.randrange(9))))
        return f"({chance.choice(TERMS).format(term(depth - 1), term(depth - 1))})"

    lines = [chance.choice(LINES).format(term(1), term(2)) for _ in range(OWN_LINES)]
    return "\n    ".join(["\n\ndef _unused(x, y):", *lines]) + "\n"
