"""The log of staff's decisions: who, when and what. It is only ever added to.

with DecisionLog(folder) as log:
    action = log.record("Ann", "Gave a bonus", [Bonus(student="7", points=1, reason="Typo")])
    log.undo(action.id, "Ann")
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cache
from pathlib import Path
from typing import Any, Generic, Self, TypeVar

from pydantic import TypeAdapter

from autograder.classroom.database import Database
from autograder.classroom.model.decisions import (
    EVERYONE,
    AnyDecision,
    Decision,
    KnownStudent,
    Setting,
)
from autograder.classroom.names import short_hash
from autograder.errors import Refused

FORMAT_VERSION = 1
LOG_FILE = "decisions.sqlite"
RUN = "autograder class"  # how the name of an action's author begins, if a run made it
SCHEMA = """
CREATE TABLE IF NOT EXISTS actions (
    id INTEGER PRIMARY KEY, at TEXT NOT NULL, who TEXT NOT NULL, what TEXT NOT NULL,
    undoes INTEGER UNIQUE, decisions TEXT NOT NULL
);
CREATE TRIGGER IF NOT EXISTS never_changed BEFORE UPDATE ON actions
    BEGIN SELECT RAISE(ABORT, 'the log is only added to'); END;
CREATE TRIGGER IF NOT EXISTS never_deleted BEFORE DELETE ON actions
    BEGIN SELECT RAISE(ABORT, 'the log is only added to'); END
"""
IF_DAMAGED = (
    "Put back a copy of it. Without one, move it out of the folder and run `autograder class` "
    "with all your options: the marks and comments in marks.csv are then read in again."
)

# The tag of the action that a change's maker saw in force: "" for none, and several for a change
# to several students. With None, no person made the change, and it replaces whatever is there.
Replaces = str | Collection[str] | None
Kind = TypeVar("Kind", bound=Decision)


@dataclass(frozen=True)
class Action:
    id: int
    at: datetime
    who: str
    what: str
    undoes: int | None
    decisions: Sequence[Decision]

    @property
    def tag(self) -> str:
        """Unlike the ID, this tells it from an action in another log."""
        return short_hash(f"{self.id} {self.at.isoformat()}", 6)


@dataclass(frozen=True)
class Entry(Generic[Kind]):
    decision: Kind
    action: Action


class Clash(Refused):
    """`proposed` was made without sight of the decision that is `in_force`."""

    def __init__(self, proposed: Decision, in_force: Entry[Any]) -> None:
        self.proposed, self.in_force, action = proposed, in_force, in_force.action
        super().__init__(
            f"{action.who} has decided this meanwhile, at {action.at:%Y-%m-%d %H:%M} UTC: "
            f"{action.what}. Yours was not saved."
        )


class DecisionLog:
    """Reading is from memory. `refresh` takes in what other processes have added."""

    def __init__(self, folder: Path) -> None:
        self._db = Database(folder / LOG_FILE, FORMAT_VERSION, SCHEMA, IF_DAMAGED)
        # With SQLite's plain journal the one file is always whole, so it can simply be copied.
        self._db.run("PRAGMA synchronous = EXTRA")
        self.lock = self._db.lock
        self.actions: list[Action] = []
        self.tags: set[str] = set()
        self._entries: dict[tuple[type, str], dict[tuple[str, ...], list[Entry[Any]]]] = {}
        self._undone: set[int] = set()
        self._last_changes: dict[str, int] = {}
        self._by_author: dict[str, list[Action]] = {}
        self.refresh()

    def record(
        self, who: str, what: str, decisions: Sequence[Decision], replaces: Replaces = None
    ) -> Action:
        """All of them or none, and on the disk when this returns. Raises Clash."""
        return self._append(who, what, None, decisions, replaces)

    def clash(self, decision: Decision, replaces: Replaces) -> Clash | None:
        """If what is in force is not what the maker of `decision` saw, and says something else."""
        entry = self.latest(type(decision), decision.student, *decision.name)
        if replaces is None or entry is None or entry.decision == decision:
            return None
        seen = [replaces] if isinstance(replaces, str) else replaces
        return None if entry.action.tag in seen else Clash(decision, entry)

    def undo(self, action_id: int, who: str) -> Action:
        """What the action replaced holds again, unless a later one has replaced that too."""
        with self.lock:
            self.refresh()
            if not 0 < action_id <= len(self.actions):
                raise Refused("There is no such action to undo.")
            action = self.actions[action_id - 1]
            if action.undoes:
                raise Refused("An undo cannot be undone. Make the change again.")
            if action.who.startswith(RUN):
                raise Refused("A run did that. Change its options or files, and run it again.")
            return self._append(who, f"Undid: {action.what}", action_id, [], None)

    def refresh(self) -> bool:
        with self.lock:
            rows = self._db.run("SELECT * FROM actions WHERE id > ? ORDER BY id", len(self.actions))
            for id, at, who, what, undoes, stored in rows:
                decisions = _codec().validate_json(stored)
                self._take_in(Action(id, datetime.fromisoformat(at), who, what, undoes, decisions))
            return bool(rows)

    def history(self, kind: type[Kind], student: str, *name: str) -> list[Entry[Kind]]:
        """Oldest first, less what was undone."""
        with self.lock:
            return list(self._entries.get((kind, student), {}).get(name, []))

    def latest(self, kind: type[Kind], student: str, *name: str) -> Entry[Kind] | None:
        return next(reversed(self.history(kind, student, *name)), None)

    def in_force(self, kind: type[Kind], student: str) -> list[Entry[Kind]]:
        """The latest of each name, unless that lifts the others."""
        with self.lock:
            named = self._entries.get((kind, student), {}).values()
            return [each[-1] for each in named if each and not each[-1].decision.lifted]

    def known_students(self) -> dict[str, KnownStudent]:
        with self.lock:
            students = [student for kind, student in self._entries if kind is KnownStudent]
            return {s: self.history(KnownStudent, s)[-1].decision for s in students}

    def setting(self, option: str) -> Any:
        entry = self.latest(Setting, EVERYONE, option)
        return entry.decision.value if entry else None

    def last_change(self, students: Sequence[str]) -> int:
        """The ID of the last action that may have changed the marks of one of these."""
        return max(self._last_changes.get(student, 0) for student in (EVERYONE, *students))

    def last_by(self, who: str) -> Action | None:
        """What this person's next undo would take back."""
        with self.lock:
            own = reversed(self._by_author.get(who, []))
            return next((action for action in own if action.id not in self._undone), None)

    def is_undone(self, action_id: int) -> bool:
        return action_id in self._undone

    def _append(
        self,
        who: str,
        what: str,
        undoes: int | None,
        decisions: Sequence[Decision],
        replaces: Replaces,
    ) -> Action:
        stored = _codec().dump_json(list(decisions)).decode()
        with self.lock:
            with self._db.transaction():
                self.refresh()
                if undoes in self._undone:
                    raise Refused("That has been undone already.")
                for decision in decisions:
                    if clash := self.clash(decision, replaces):
                        raise clash
                id = len(self.actions) + 1
                values = (id, datetime.now(UTC).isoformat(), who, what, undoes, stored)
                self._db.run("INSERT INTO actions VALUES (?, ?, ?, ?, ?, ?)", *values)
            self.refresh()
            return self.actions[id - 1]

    def _take_in(self, action: Action) -> None:
        self.actions.append(action)
        self.tags.add(action.tag)
        if action.undoes:
            self._undone.add(action.undoes)
            for decision in self.actions[action.undoes - 1].decisions:
                if decision.can_be_undone:
                    entries = self._entries_like(decision)
                    entries[:] = [each for each in entries if each.action.id != action.undoes]
                    self._last_changes[decision.student] = action.id
            return
        self._by_author.setdefault(action.who, []).append(action)
        for decision in action.decisions:
            self._entries_like(decision).append(Entry(decision, action))
            self._last_changes[decision.student] = action.id

    def _entries_like(self, decision: Decision) -> list[Entry[Any]]:
        named = self._entries.setdefault((type(decision), decision.student), {})
        return named.setdefault(decision.name, [])

    def close(self) -> None:
        self._db.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


@cache
def _codec() -> TypeAdapter[list[Any]]:
    return TypeAdapter(list[AnyDecision])
