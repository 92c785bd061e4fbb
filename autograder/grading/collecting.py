"""From the checks as they are written to those that run: their points, soundness and order."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from difflib import get_close_matches

from autograder.course.manifest import ANSWERS_FILE, Manifest
from autograder.course.suite import Check
from autograder.errors import BrokenAssignment, Refused


def as_set(written: Sequence[Check], manifest: Manifest) -> list[Check]:
    """With the manifest's points, and without the dropped ones. The public ones come first."""
    checks: list[Check] = []
    dropped = {each.name for each in written if each.full_title in manifest.dropped_checks}
    for check in (each for each in written if each.name not in dropped):
        points = manifest.check_points.get(check.full_title, check.points)
        check = replace(check, points=points, after=None if check.after in dropped else check.after)
        for complaint in _complaints(check, checks, manifest):
            raise BrokenAssignment(f"The check {check.name} {complaint}.")
        checks.append(check)
    return sorted(checks, key=lambda check: check.hidden)


def _complaints(check: Check, others: list[Check], manifest: Manifest) -> Iterator[str]:
    if any(other.name == check.name for other in others):
        yield "has the name of another check"
    if any(other.full_title == check.full_title for other in others):
        yield "has the title of another check of the same target"
    if check.target not in (*manifest.module_of, *manifest.hand_in):
        yield f"judges {check.target}, which assignment.toml does not name"
    if check.problem not in [problem.number for problem in manifest.problems]:
        yield f"belongs to problem {check.problem}, which assignment.toml does not name"
    if check.points and not check.hidden and (parts := manifest.parts_of(check.target)):
        yield (
            f"must carry 0 points: it is public, and {check.target} builds on {parts[0]}, so a "
            f"mistake there would cost twice. Give the points to a hidden check"
        )


def running_order(checks: Sequence[Check], manifest: Manifest) -> list[Check]:
    """Each after its `after=`, and after the checks of its target's parts.

    All public checks come first, as code that has seen a hidden input could print it in one.
    """
    order: dict[Check, None] = {}

    def place(check: Check, waiting: list[Check]) -> None:
        if check in waiting:
            circle = ", ".join(each.name for each in waiting[waiting.index(check) :])
            raise BrokenAssignment(f"{circle} wait for each other, by after= and builds_on.")
        if check.after and check.after not in [c.name for c in checks if c.hidden <= check.hidden]:
            kind = "check" if check.hidden else "public check"
            raise BrokenAssignment(f"{check.name} comes after {check.after}, which is no {kind}.")
        parts = manifest.parts_of(check.target)
        for other in checks:
            is_of_part = other.hidden == check.hidden and other.target in parts
            if (is_of_part or other.name == check.after) and other not in order:
                place(other, [*waiting, check])
        order[check] = None

    for check in checks:
        place(check, [])
    return list(order)


def only_of(targets: Collection[str], ordered: Sequence[Check]) -> list[Check]:
    """Their checks, and any others that those come after."""
    kept: list[Check] = []
    for check in reversed(ordered):
        if check.target in targets or any(check.name == later.after for later in kept):
            kept.append(check)
    return kept[::-1]


def targets_named(
    names: Sequence[str], manifest: Manifest, commands: Sequence[str] = ()
) -> list[str]:
    """A module's name stands for its functions. Letter case, `./` and `()` do not matter."""
    answers = [ANSWERS_FILE] if manifest.answers else []
    meanings = {name: [name] for name in [*manifest.module_of, *manifest.outputs, *answers]}
    for method in (each for each in manifest.module_of if "." in each):
        for name in method.split("."):  # a class stands for its methods
            meanings[name] = [*meanings.get(name, []), method]
    meanings |= manifest.modules
    spellings = {name.casefold(): name for name in meanings}
    targets = []
    for name in names:
        typed = name.casefold().removeprefix("./").removeprefix(".\\").removesuffix("()")
        if typed not in spellings:
            near = get_close_matches(typed, [*spellings, *commands], n=1)
            advice = f"Choose from: {', '.join(meanings)}."
            if near:
                advice = f"Did you mean {spellings.get(near[0], near[0])}?"
            raise Refused(f"There is no function or file {name} to check. {advice}")
        targets += meanings[spellings[typed]]
    return targets
