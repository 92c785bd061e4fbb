"""What the last writing of a class's files left, and whose marks have moved since."""

from contextlib import suppress
from pathlib import Path
from typing import Literal, Self

from pydantic import BaseModel, ValidationError

from autograder.classroom.model.cohort import Cohort
from autograder.classroom.model.standing import Standing
from autograder.classroom.model.store import Move
from autograder.classroom.sheets import number
from autograder.classroom.student import Student
from autograder.files import write_atomically

LEDGER = ".written.json"


class Figures(BaseModel):
    name: str
    status: str
    score: float | None
    total: float | None
    scores: dict[str, float]

    @classmethod
    def of(cls, each: Standing) -> Self:
        marks = {"score": each.score, "total": each.total, "scores": each.summary.scores}
        return cls.model_validate({"name": each.student.name, "status": each.status, **marks})


class Ledger(BaseModel):
    format_version: Literal[1] = 1
    files: list[str] = []  # the grader's own, which it may remove
    figures: dict[str, Figures] = {}

    @classmethod
    def read(cls, folder: Path) -> Self:
        with suppress(FileNotFoundError, ValidationError):
            return cls.model_validate_json((folder / LEDGER).read_bytes())
        return cls()

    def write(self, folder: Path) -> None:
        write_atomically(folder / LEDGER, self.model_dump_json())


def find_moves(cohort: Cohort) -> list[Move]:
    if not (before := Ledger.read(cohort.folder).figures):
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
        for name in ("status", "score", "total")
        if getattr(old, name) != getattr(new, name)
    ]
    if shifted := [name for name, p in new.scores.items() if old.scores.get(name, p) != p]:
        changes.append(f"in {', '.join(shifted)}")
    return "; ".join(changes)


def _shown(value: str | float | None) -> str:
    return "none" if value is None else value if isinstance(value, str) else number(value)
