"""What a class of several editions needs beyond grading: each one's wording, and a look across."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress

from autograder.classroom.model.results import Summary
from autograder.course.assignment import Assignment
from autograder.course.manifest import Rubric
from autograder.errors import Refused
from autograder.submission.other_keys import OtherKeys
from autograder.text import counted


def editions_in(summaries: Iterable[Summary]) -> Counter[str]:
    return Counter(summary.edition for summary in summaries if summary.has_score)


def wordings(base: Assignment, labels: Sequence[str]) -> dict[str, dict[str, str]]:
    """By edition, what stands for each prompt, criterion, note and model answer of `base`."""
    return {
        label: {
            ours: theirs
            for ours, theirs in zip(_texts(base), _texts(base.in_edition(label)), strict=True)
            if ours != theirs
        }
        for label in labels
    }


def _texts(assignment: Assignment) -> Iterator[str]:
    yield from (item.prompt for item in assignment.manifest.written)
    for marking in assignment.solution.rubric.questions.values():
        yield from (marking.model_answer, *(each.text for each in marking.criteria))
        yield from (each.note for each in marking.criteria)


def rubrics_of(assignment: Assignment, labels: Sequence[str]) -> list[Rubric]:
    """Of those editions that can still be drawn."""
    rubrics = []
    for label in labels:
        with suppress(Refused):
            rubrics.append(assignment.in_edition(label).solution.rubric)
    return rubrics


def other_keys(
    assignment: Assignment, labels: Sequence[str], summaries: Mapping[str, Summary]
) -> dict[str, list[str]]:
    """An old stamp on one student's work tells of an edition that others may have copied from."""
    keys = OtherKeys(assignment, [*labels, *sorted(editions_in(summaries.values()))])
    flags = {key: keys.flags(each.numbers, each.edition) for key, each in summaries.items()}
    return {key: own for key, own in flags.items() if own}


def not_given(labels: Sequence[str], used: Counter[str]) -> list[str]:
    return [
        f"Edition {label} is on {counted(count, 'upload')}, and this class has "
        f"{', '.join(labels)}. If it was handed out too, run this again with an --edition for each."
        for label, count in sorted(used.items())
        if label not in labels
    ]
