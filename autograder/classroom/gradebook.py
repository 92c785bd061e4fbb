"""The gradebook, with a row for each student, and whose marks have moved since it was written."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import BaseModel, ValidationError

from autograder.classroom.model.cohort import Cohort
from autograder.classroom.model.standing import Standing
from autograder.classroom.model.store import Move
from autograder.classroom.names import Student
from autograder.classroom.sheets import Cell, number, render
from autograder.files import write_atomically

GRADEBOOK = "gradebook.csv"
# The byte-order mark clings to the first title in a careless reader, so that is not `student`.
SUMS = ("name", "student", "status", "score", "written", "days_late", "late_penalty", "total")
LEDGER = ".written.json"
COMPARED = ("status", "score", "total")


def gradebook(questions: Sequence[str], standings: Sequence[Standing]) -> bytes:
    # A published result may have a question that today's checks lack.
    questions = [*dict.fromkeys([*questions, *(q for each in standings for q in each.points)])]
    rows: list[list[Cell]] = [[*SUMS, *questions, "bonus", "notes"]]
    for each in standings:
        student, pending = each.student, "pending" if each.summary.has_score else ""
        notes = [each.why_no_total, *map(str, [*each.holds, *each.lapses, *each.changes])]
        notes += [*student.flags, *each.summary.flags]
        rows.append(
            [
                *(student.name, student.id, each.status, each.score),
                pending if each.written is None else each.written,
                "late" if student.late and each.lateness.days is None else each.lateness.days,
                *(each.penalty, each.total),
                *(pending if (p := each.points.get(q, "")) is None else p for q in questions),
                each.bonus or None,
                " ".join(" ".join(notes).split()),
            ]
        )
    return render(rows)


class Figures(BaseModel):
    name: str
    status: str
    score: float | None
    total: float | None
    scores: dict[str, float]

    @classmethod
    def of(cls, each: Standing) -> Self:
        marks: dict[str, Any] = {name: getattr(each, name) for name in COMPARED}
        return cls(name=each.student.name, scores=each.summary.scores, **marks)


class Ledger(BaseModel):
    format_version: Literal[1] = 1
    files: list[str] = []  # the grader's own, which it may remove
    figures: dict[str, Figures] = {}
    generation: str = ""  # of the snapshot that they were written from
    last_action: int = 0  # of the log, that they take in

    @classmethod
    def read(cls, folder: Path) -> Self:
        with suppress(FileNotFoundError, ValidationError):
            return cls.model_validate_json((folder / LEDGER).read_bytes())
        return cls()

    def write(self, folder: Path) -> None:
        write_atomically(folder / LEDGER, self.model_dump_json())


def find_moves(before: dict[str, Figures], cohort: Cohort) -> list[Move]:
    if not before:
        return []
    changes = [(s.student, _change(before.get(s.student.id), s)) for s in cohort.standings()]
    gone = (id for id in before if id not in cohort.students)
    changes += [(Student(id, before[id].name), "no longer in the class") for id in gone]
    moves = [Move(student=s.id, label=s.label, change=change) for s, change in changes if change]
    # Hundreds of totals that have just become final must not bury one mark that fell.
    return sorted(moves, key=lambda move: move.change.startswith(("new", "total none")))


def _change(old: Figures | None, standing: Standing) -> str:
    if old is None:
        return "new"
    new = Figures.of(standing)
    changes = [
        f"{name} {_shown(getattr(old, name))} → {_shown(getattr(new, name))}"
        for name in COMPARED
        if getattr(old, name) != getattr(new, name)
    ]
    if shifted := [name for name, p in new.scores.items() if old.scores.get(name, p) != p]:
        changes.append(f"in {', '.join(shifted)}")
    return "; ".join(changes)


def _shown(value: str | float | None) -> str:
    return "none" if value is None else value if isinstance(value, str) else number(value)
