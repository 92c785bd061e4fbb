"""Whose marks a run has changed."""

from collections.abc import Mapping, Sequence
from typing import Any

from autograder.classroom.model.results import Outcome
from autograder.classroom.model.snapshot import Move
from autograder.classroom.model.standing import Standing
from autograder.classroom.sheets import number
from autograder.classroom.student import Student


def figures(standings: Sequence[Standing], keys: Mapping[str, str]) -> dict[str, Any]:
    """What the cache keeps of each standing, for the next run to compare."""
    return {s.student.id: _figures(s, keys.get(s.student.id, "")) for s in standings}


def _figures(each: Standing, key: str) -> dict[str, Any]:
    marks = {"score": each.score, "total": each.total, "status": each.summary.outcome.value}
    return marks | {"name": each.student.name, "key": key, "scores": each.summary.scores}


def find_moves(before: Mapping[str, Any], standings: Sequence[Standing]) -> list[Move]:
    if not before:
        return []
    changes = [(each.student, _change(before.get(each.student.id), each)) for each in standings]
    present = {each.student.id for each in standings}
    for id, old in before.items():
        if id not in present:
            changes.append((Student(id, old["name"]), Outcome.GONE.value))
    moves = [Move(student=s.id, label=s.label, change=change) for s, change in changes if change]
    # Hundreds of totals that have just become final must not bury one mark that fell.
    return sorted(moves, key=lambda move: move.change.startswith(("new", "total none")))


def _change(old: Mapping[str, Any] | None, standing: Standing) -> str:
    if old is None:
        return "new"
    new = _figures(standing, "")
    changes = [
        f"{name} {_shown(old[name])} → {_shown(new[name])}"
        for name in ("status", "score", "total")
        if old[name] != new[name]
    ]
    if shifted := [name for name, p in new["scores"].items() if old["scores"].get(name, p) != p]:
        changes.append(f"in {', '.join(shifted)}")
    return "; ".join(changes)


def _shown(value: str | float | None) -> str:
    return "none" if value is None else value if isinstance(value, str) else number(value)
