"""The log of all that was handed in and decided: who, when and what. It is only ever added to.

with DecisionLog(folder) as log:
    action = log.record("Ann", "Gave a bonus", [Bonus(student="7", points=1, reason="Typo")])
    log.undo(action.id, "Ann")

Each row has a hash of itself and of the row before it, and a witness beside the attempts names the
last row. So a log that is lost, older or damaged is never taken for the whole truth.
"""

import json
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path
from typing import Any, Generic, TypeVar

from autograder.classroom.database import Closing, Damaged, Database
from autograder.classroom.model.archive import ARCHIVE
from autograder.classroom.model.decisions import EVERYONE, Decision, KnownStudent, Setting, codec
from autograder.classroom.names import short_hash
from autograder.errors import Refused
from autograder.files import write_atomically
from autograder.text import shorten

VERSIONS = range(2, 4)  # 3 has one more kind of entry
LOG_FILE, WITNESS = "decisions.sqlite", f"{ARCHIVE}/last-action"
WRITING_LOCK = ".writing.lock"
RUN = "autograder class"  # how the name of an action's author begins, if a run made it
SCHEMA = """
CREATE TABLE IF NOT EXISTS actions (
    id INTEGER PRIMARY KEY, at TEXT NOT NULL, who TEXT NOT NULL, what TEXT NOT NULL,
    undoes INTEGER UNIQUE, decisions TEXT NOT NULL, chain TEXT NOT NULL
);
CREATE TRIGGER IF NOT EXISTS never_changed BEFORE UPDATE ON actions
    BEGIN SELECT RAISE(ABORT, 'the log is only added to'); END;
CREATE TRIGGER IF NOT EXISTS never_deleted BEFORE DELETE ON actions
    BEGIN SELECT RAISE(ABORT, 'the log is only added to'); END
"""
IF_LOST = (
    "No total is written until you put back its latest copy. Without one, run `autograder class` "
    "with --start-afresh, your download and all your options. The marks in the sheets are then "
    "read again, but you will have to enter again any overrides, credit and bonus points."
)

# The tags of the actions that a change's maker saw in force. With None, it replaces whatever is.
Replaces = Collection[str] | None
Kind = TypeVar("Kind", bound=Decision)


@dataclass(frozen=True)
class Action:
    id: int
    at: datetime
    who: str
    what: str
    undoes: int | None
    decisions: Sequence[Decision]

    @cached_property
    def tag(self) -> str:
        """Unlike the ID, this tells it from an action in another log."""
        return short_hash(f"{self.id} {self.at.isoformat()}", 6)


@dataclass(frozen=True)
class Entry(Generic[Kind]):
    decision: Kind
    action: Action
    order: int  # its place among all the log's entries
    replaced: Kind | None = None


class Clash(Refused):
    """A change was made without sight of the decision that is in force."""


def _words(decision: Decision) -> str:
    fields = (getattr(decision, name, "") for name in ("reason", "comment", "text"))
    return "".join(f' ("{shorten(text, 200)}")' for text in fields if text)


class DecisionLog(Closing):
    """Reading is from memory. `refresh` takes in what other processes have added."""

    def __init__(self, folder: Path, afresh: bool = False) -> None:
        """With `afresh`, staff accept the log as it is, or a new one if there is none."""
        path, self._witness = folder / LOG_FILE, folder / WITNESS
        was_used = not afresh and any((folder / name).exists() for name in (WITNESS, WRITING_LOCK))
        if was_used and not (path.exists() and path.stat().st_size):
            raise Refused(f"{path} is missing or empty. {IF_LOST}")
        # It is read before the log, which another process may be adding to.
        witnessed = self._witness.read_bytes() if was_used and self._witness.exists() else b""
        self._db = Database(path, VERSIONS, SCHEMA, IF_LOST)
        self.lock = self._db.lock
        self.actions: list[Action] = []
        self.tags: set[str] = set()
        self._chain = [""]
        self._starts: list[int] = []  # of each action's entries
        self._in_order: list[Entry[Decision]] = []
        self._entries: dict[tuple[type, str], dict[tuple[str, ...], list[Entry[Any]]]] = {}
        self._undone: set[int] = set()
        try:
            # With SQLite's plain journal the one file is always whole, so it can simply be copied.
            self._db.run("PRAGMA synchronous = EXTRA")
            self.refresh()
            if witnessed.decode(errors="replace").strip() not in self._chain:
                raise Refused(f"{path} is an older copy: it lacks decisions. {IF_LOST}")
        except Refused:
            self.close()
            raise

    def record(
        self,
        who: str,
        what: str,
        decisions: Sequence[Decision],
        replaces: Replaces = None,
        undoes: int | None = None,
    ) -> Action:
        """All of them or none, and on the disk when this returns. Raises Clash."""
        stored = codec().dump_json(list(decisions)).decode()
        with self.lock:
            with self._db.transaction():
                self.refresh()
                if undoes in self._undone:
                    raise Refused("That has been undone already.")
                self.require_seen(what, decisions, replaces)
                id = len(self.actions) + 1
                values = (id, datetime.now(UTC).isoformat(), who, what, undoes, stored)
                link = chained(self._chain[-1], values)
                self._db.run("INSERT INTO actions VALUES (?, ?, ?, ?, ?, ?, ?)", *values, link)
            # The action is saved, and a witness that is behind does no harm.
            with suppress(OSError, Refused), self._db.transaction():
                self.refresh()
                write_atomically(self._witness, self._chain[-1])
            self.refresh()
            return self.actions[id - 1]

    def require_seen(self, what: str, decisions: Sequence[Decision], replaces: Replaces) -> None:
        for new in decisions:
            old = self.like(new)
            if replaces is None or not old or old.decision.lifted or old.decision == new:
                continue
            if old.action.tag not in replaces:
                raise Clash(
                    f"{old.action.who} decided this at {old.action.at:%Y-%m-%d %H:%M} UTC, after "
                    f"your page was opened: {old.action.what}{_words(old.decision)}. Yours: "
                    f"{what}{_words(new)}. To replace that decision, reload the page and save "
                    f"again: what you typed is kept."
                )

    def undo(self, action_id: int, who: str) -> Action:
        """What the action replaced holds again, wherever a later one has not replaced that too."""
        with self.lock:
            action, entries = self._by_staff(action_id)
            now = [self.like(each.decision) for each in entries]
            later = [each.action for each in now if each and each.action.id > action_id]
            if later and len(later) == len(entries) and action_id not in self._undone:
                raise Refused(
                    f"A later decision has replaced that. Undo it first: {later[0].what}."
                )
            return self.record(who, f"Undid: {action.what}", [], undoes=action_id)

    def redo(self, action_id: int, who: str) -> Action:
        """Only while all is as the undo left it."""
        with self.lock:
            action, entries = self._by_staff(action_id)
            now = (self.like(each.decision) for each in entries)
            if [each and each.decision for each in now] != [each.replaced for each in entries]:
                raise Refused("That has been decided again since. Make the change anew.")
            what = f"Redid: {action.what.removeprefix('Redid: ')}"
            return self.record(who, what, [each.decision for each in entries])

    def _by_staff(self, action_id: int) -> tuple[Action, list[Entry[Decision]]]:
        self.refresh()
        if not 0 < action_id <= len(self.actions):
            raise Refused("There is no such action.")
        action = self.actions[action_id - 1]
        if action.undoes:
            raise Refused("An undo cannot be undone. Redo what it undid.")
        if action.who.startswith(RUN):
            raise Refused("A run did that. Change its options or files, and run it again.")
        return action, self.entries_of(action)

    def refresh(self) -> bool:
        with self.lock:
            rows = self._db.run("SELECT * FROM actions WHERE id > ? ORDER BY id", len(self.actions))
            for *values, link in rows:
                if len(values) != 6 or link != chained(self._chain[-1], values):
                    raise Damaged(f"{self._db.path} is damaged. {IF_LOST}")
                self._chain.append(link)
                id, at, who, what, undoes, stored = values
                decisions = codec().validate_json(stored)
                self._take_in(Action(id, datetime.fromisoformat(at), who, what, undoes, decisions))
            return bool(rows)

    def history(self, kind: type[Kind], student: str, *name: str) -> list[Entry[Kind]]:
        """Oldest first, less what was undone."""
        with self.lock:
            return list(self._entries.get((kind, student), {}).get(name, []))

    def latest(self, kind: type[Kind], student: str, *name: str) -> Entry[Kind] | None:
        with self.lock:
            entries = self._entries.get((kind, student), {}).get(name)
            return entries[-1] if entries else None

    def current(self, kind: type[Kind], student: str, *name: str) -> Kind | None:
        """The decision of that name that is in force."""
        entry = self.latest(kind, student, *name)
        return entry.decision if entry and not entry.decision.lifted else None

    def like(self, decision: Kind) -> Entry[Kind] | None:
        """The latest of its kind, scope and name."""
        return self.latest(type(decision), decision.student, *decision.name)

    def entry(self, order: int) -> Entry[Decision]:
        if not 0 <= order < len(self._in_order):
            raise Refused("There is no such decision.")
        return self._in_order[order]

    def last_of_each(self, kind: type[Kind], student: str) -> list[Entry[Kind]]:
        """The latest of each name, lifted or not."""
        with self.lock:
            return [each[-1] for each in self._entries.get((kind, student), {}).values() if each]

    def in_force(self, kind: type[Kind], student: str) -> list[Entry[Kind]]:
        return [each for each in self.last_of_each(kind, student) if not each.decision.lifted]

    def decided(self, kind: type[Kind], student: str) -> list[Kind]:
        return [entry.decision for entry in self.in_force(kind, student)]

    def known_students(self) -> dict[str, KnownStudent]:
        with self.lock:
            students = [student for kind, student in self._entries if kind is KnownStudent]
            return {s: self.history(KnownStudent, s)[-1].decision for s in students}

    def setting(self, option: str) -> Any:
        entry = self.latest(Setting, EVERYONE, option)
        return entry.decision.value if entry else None

    def is_undone(self, action_id: int) -> bool:
        return action_id in self._undone

    def touched_by(self, action: Action) -> Sequence[Decision]:
        return (self.actions[action.undoes - 1] if action.undoes else action).decisions

    def touched_since(self, action_id: int) -> list[Decision]:
        return [each for action in self.actions[action_id:] for each in self.touched_by(action)]

    def entries_of(self, action: Action) -> list[Entry[Decision]]:
        """Those that can be undone. For an undo, those that it undid."""
        start = self._starts[(action.undoes or action.id) - 1]
        entries = self._in_order[start : start + len(self.touched_by(action))]
        return [each for each in entries if each.decision.can_be_undone]

    @contextmanager
    def supposing(self, decisions: Sequence[Decision]) -> Iterator[None]:
        """Meanwhile it reads as if they had been recorded."""
        with self.lock:
            action = Action(len(self.actions) + 1, datetime.now(UTC), "", "", None, decisions)
            for decision in decisions:
                self._entries_like(decision).append(Entry(decision, action, len(self._in_order)))
            try:
                yield
            finally:
                for decision in decisions:
                    self._entries_like(decision).pop()

    def _take_in(self, action: Action) -> None:
        self.actions.append(action)
        self.tags.add(action.tag)
        self._starts.append(len(self._in_order))
        if action.undoes:
            self._undone.add(action.undoes)
            for entry in self.entries_of(action):
                entries = self._entries_like(entry.decision)
                entries[:] = [each for each in entries if each is not entry]
        for decision in action.decisions:
            entries = self._entries_like(decision)
            replaced = entries[-1].decision if entries else None
            entries.append(Entry(decision, action, len(self._in_order), replaced))
            self._in_order.append(entries[-1])

    def _entries_like(self, decision: Decision) -> list[Entry[Any]]:
        named = self._entries.setdefault((type(decision), decision.student), {})
        return named.setdefault(decision.name, [])

    def close(self) -> None:
        self._db.close()


def chained(before: str, row: Sequence[object]) -> str:
    return short_hash(json.dumps([before, *row], default=repr), 24)
