"""The class as a whole: the figures on its page, and what needs a person."""

import statistics
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from autograder.classroom.batch.record import Outcome
from autograder.classroom.lms.exports import Upload, questions
from autograder.classroom.marking.standing import Standing
from autograder.classroom.sheets import number
from autograder.classroom.similarity.leads import Similarity
from autograder.classroom.student import Student
from autograder.course.assignment import Assignment
from autograder.course.mistakes import Mistake
from autograder.text import printable, shorten

BINS = 10


@dataclass
class Item:
    text: str
    students: list[Student] = field(default_factory=list)


@dataclass
class Move:
    label: str
    change: str


@dataclass
class Overview:
    assignment: Assignment
    system: str
    standings: list[Standing]
    similarity: Similarity
    upload: Upload | None
    errors: list[str]  # in staff's own files
    notices: list[str]
    moves: list[Move]
    graded_now: int
    reused: int

    @property
    def scores(self) -> list[float]:
        return [each.score for each in self.standings if each.score is not None]

    @property
    def final(self) -> int:
        return sum(each.total is not None for each in self.standings)

    @property
    def unmarked(self) -> Counter[str]:
        return Counter(question for each in self.standings for question in each.pending)

    @property
    def median(self) -> float:
        return statistics.median(self.scores)

    @property
    def outcomes(self) -> Counter[Outcome]:
        return Counter(each.summary.outcome for each in self.standings)

    def histogram(self) -> list[int]:
        most = self.assignment.manifest.autograded_points or 1
        counts = Counter(min(BINS - 1, int(BINS * score / most + 1e-9)) for score in self.scores)
        return [counts[at] for at in range(BINS)]

    def hardest(self) -> list[tuple[str, float, int]]:
        """Each question that lost marks: the share earned, and by how many students."""
        rows = []
        for question, worth in questions(self.assignment, self.standings).items():
            given = [p for each in self.standings if (p := each.points.get(question)) is not None]
            if given and min(given) < worth - 1e-6:
                rows.append((question, statistics.fmean(given) / worth, len(given)))
        return sorted(rows, key=lambda row: row[1])

    def mistakes(self) -> list[tuple[Mistake, int]]:
        known = {mistake.name: mistake for mistake in self.assignment.mistakes}
        counts = Counter(name for each in self.standings for name in each.summary.mistakes)
        return [(known[name], count) for name, count in counts.most_common() if name in known]

    def attention(self) -> list[Item]:
        """Students with the same trouble share an item."""
        troubles: dict[str, list[Student]] = {}
        for each in self.standings:
            for text in _troubles(each):
                troubles.setdefault(printable(shorten(text, 400)), []).append(each.student)
        general = [Item(printable(text)) for text in (*self.errors, *self.notices)]
        return general + [Item(text, students) for text, students in troubles.items()]


def _troubles(each: Standing) -> list[str]:
    texts = [*each.student.flags]
    outcome = each.summary.outcome
    if outcome is Outcome.NOT_STARTED:
        texts.append("No work was found in the upload, so it scores 0. Is it the right one?")
    else:
        texts += each.summary.flags
    if each.total is not None:
        return texts
    if not each.summary.has_score:
        prefix = f"{outcome.value.capitalize()}: " * bool(each.summary.cause)
        texts.append(prefix + each.why_no_total)
    if each.lateness.percent is None:
        cause = "Canvas says late, but not by how much" if each.student.late else "No time is known"
        remedy = "" if each.student.late else ", or assume_on_time = true"
        texts.append(f"{cause}. Give the policy a [[submitted]] entry{remedy}.")
    if any(each.marks[question].earlier for question in each.pending):
        texts.append("An answer changed after it was marked. Mark its new row in marks.csv.")
    return texts


def snapshot(each: Standing, key: str) -> dict[str, Any]:
    marks = {"score": each.score, "total": each.total, "status": each.summary.outcome.value}
    return marks | {"name": each.student.name, "key": key, "scores": each.summary.scores}


def find_moves(before: Mapping[str, Any], standings: Sequence[Standing]) -> list[Move]:
    moves, present = [], {each.student.id for each in standings}
    for each in standings:
        old, new = before.get(each.student.id), snapshot(each, "")
        if old is None:
            moves += [Move(each.student.label, "new")] * bool(before)
            continue
        shifted = [name for name, p in new["scores"].items() if old["scores"].get(name, p) != p]
        changes = [
            f"{name} {_shown(old[name])} → {_shown(new[name])}"
            for name in ("status", "score", "total")
            if old[name] != new[name]
        ]
        changes += [f"in {', '.join(shifted)}"] * bool(shifted)
        moves += [Move(each.student.label, "; ".join(changes))] * bool(changes)
    gone = (Student(id, old["name"]) for id, old in before.items() if id not in present)
    moves += [Move(student.label, Outcome.GONE.value) for student in gone]
    # Hundreds of totals that have just become final must not bury one mark that fell.
    return sorted(moves, key=lambda move: move.change.startswith(("new", "total none")))


def _shown(value: str | float | None) -> str:
    return "none" if value is None else value if isinstance(value, str) else number(value)
