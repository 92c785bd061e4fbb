"""Who shares code or "random" output with whom. It is for staff to review, and changes no marks."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass

from autograder.classroom.batch.record import Summary
from autograder.classroom.student import Student

MIN_PRINTS, MIN_SHARE = 20, 0.6
# Code that more students than this have is an idiom. The cap also keeps the work linear.
FEWEST_HOLDERS, MOST_HOLDERS = 4, 20


@dataclass
class IdenticalWork:
    students: list[Student]
    files: list[str]


@dataclass
class SimilarPair:
    students: tuple[Student, Student]
    file: str
    share: float  # of the shorter one's uncommon code


@dataclass
class Similarity:
    same_code: list[IdenticalWork]
    close_code: list[SimilarPair]
    same_output: list[IdenticalWork]


def compare(summaries: Mapping[Student, Summary]) -> Similarity:
    # Those who handed in together are one author.
    authors = {student.team or student: student for student in summaries}.values()
    code: dict[str, dict[tuple[int, ...], list[Student]]] = {}
    outputs: dict[tuple[str, str], list[Student]] = {}
    for student in authors:
        for file, prints in summaries[student].prints.items():
            if len(prints) >= MIN_PRINTS:
                code.setdefault(file, {}).setdefault(prints, []).append(student)
        for file, digest in summaries[student].outputs.items():
            outputs.setdefault((file, digest), []).append(student)
    pairs = [pair for file, versions in code.items() for pair in _close(file, versions)]
    return Similarity(
        _groups([(file, who) for file, versions in code.items() for who in versions.values()]),
        sorted(pairs, key=lambda pair: -pair.share),
        _groups([(file, who) for (file, _), who in outputs.items()]),
    )


def _groups(holdings: list[tuple[str, list[Student]]]) -> list[IdenticalWork]:
    files: dict[tuple[Student, ...], list[str]] = {}
    for file, students in holdings:
        if len(students) > 1:
            files.setdefault(tuple(students), []).append(file)
    groups = (IdenticalWork(list(students), names) for students, names in files.items())
    return sorted(groups, key=lambda group: (len(group.students), -len(group.files)))


def _close(file: str, versions: dict[tuple[int, ...], list[Student]]) -> list[SimilarPair]:
    """Through an index from fingerprint to holders, so most pairs are never looked at."""
    people = [students[0] for students in versions.values()]
    holders: dict[int, list[int]] = {}
    for at, prints in enumerate(versions):
        for value in prints:
            holders.setdefault(value, []).append(at)
    cap = min(MOST_HOLDERS, max(FEWEST_HOLDERS, len(people) // 4))
    uncommon = [[value for value in prints if len(holders[value]) <= cap] for prints in versions]
    pairs = []
    for at, own in enumerate(uncommon):
        shared = Counter(other for value in own for other in holders[value] if other > at)
        for other, count in shared.items():
            share = count / min(len(own), len(uncommon[other]))
            if count >= MIN_PRINTS and share >= MIN_SHARE:
                pairs.append(SimilarPair((people[at], people[other]), file, share))
    return pairs
