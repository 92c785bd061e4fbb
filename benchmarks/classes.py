"""The made-up classes that are timed. Most students have mistakes, and each has their own code."""

import random
from itertools import cycle, islice
from pathlib import Path

from autograder.classroom.made_up import drafts, made_by_scripts
from autograder.course.assignment import Assignment
from autograder.course.layout import Course
from autograder.files import write_tree
from autograder.sandbox.launcher import Launcher
from autograder.verification.samples import Samples

MISTAKES_EACH = (0, 1, 3, 0, 6, 2, 12, 4, 0, 30)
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
        write_class(Assignment(course, name), download, count)
    return download


def write_class(assignment: Assignment, folder: Path, count: int) -> None:
    """Those who make no mistake have each of the right solutions in turn."""
    manifest, chance = assignment.manifest, random.Random(0)
    with Launcher(assignment.course.private_paths, trusted=True) as launcher:
        samples = Samples(launcher, assignment, has_outputs=False)
        correct = cycle([*map(samples.correct, samples.correct_names), samples.reference])
        for number, (files, drawn) in enumerate(
            islice(drafts(assignment, MISTAKES_EACH), count), 1
        ):
            right = samples.reference if drawn else next(correct)
            made = made_by_scripts(launcher, assignment, right, number) if manifest.outputs else {}
            files |= {name: made[name] for name in manifest.outputs if name in made}
            files |= {} if drawn else right
            for each in (each for each in drawn if each.target in manifest.outputs):
                files[each.target] = samples.mistaken(each)[each.target]
            for module in manifest.modules:
                files[module] += unused_function(chance).encode()
            write_tree(folder / f"student{number:04}", files)


def unused_function(chance: random.Random) -> str:
    """Comments and names do not count as a difference, so the similarity step needs this."""

    def term(depth: int) -> str:
        if not depth:
            return chance.choice(("x", "y", str(chance.randrange(9))))
        return f"({chance.choice(TERMS).format(term(depth - 1), term(depth - 1))})"

    lines = [chance.choice(LINES).format(term(1), term(2)) for _ in range(OWN_LINES)]
    return "\n    ".join(["\n\ndef _unused(x, y):", *lines]) + "\n"
