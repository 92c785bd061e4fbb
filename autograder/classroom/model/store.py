"""The cache: what was worked out from the attempts and the course. It may be deleted."""

import json
import secrets
from collections.abc import Collection
from pathlib import Path
from typing import Any

from pydantic import BaseModel, Field

from autograder.classroom.database import Closing, Damaged, Database, OlderFormat
from autograder.classroom.model.archive import Archive
from autograder.classroom.model.paper import Paper
from autograder.classroom.model.results import Details, Fingerprints, Record, Summary, Texts

VERSIONS = range(4, 5)
STATE_FILE = ".state.sqlite"
SCHEMA = """
CREATE TABLE IF NOT EXISTS facts (name TEXT PRIMARY KEY, value TEXT);
CREATE TABLE IF NOT EXISTS records (key TEXT PRIMARY KEY, summary, details);
CREATE TABLE IF NOT EXISTS outside (key TEXT PRIMARY KEY, fingerprints, texts);
CREATE TABLE IF NOT EXISTS to_regrade (key TEXT PRIMARY KEY)
"""
IF_DAMAGED = "It is only a cache: delete it, and try again."
KEPT = "kept-"  # how the key of a result in the archive begins


class Move(BaseModel):
    student: str
    label: str
    change: str


class Snapshot(BaseModel):
    """What the last run worked out."""

    generation: str = Field(default_factory=lambda: secrets.token_hex(8))
    paper: Paper
    keys: dict[str, dict[str, str]]  # of the results, by student and attempt
    flags: dict[str, list[str]] = {}  # by key: what comparing with other editions has found
    graded_now: int = 0
    reused: int = 0
    errors: list[str] = []
    notices: list[str] = []
    moves: list[Move] = []


class Store(Closing):
    """Results are read by their keys, also those that were published and are in the archive."""

    def __init__(self, folder: Path) -> None:
        self.path, self.archive = folder / STATE_FILE, Archive(folder)
        try:
            self._open()
        except (Damaged, OlderFormat):
            for path in folder.glob(f"{STATE_FILE}*"):
                path.unlink()
            self._open()

    def _open(self) -> None:
        self.db = Database(self.path, VERSIONS, SCHEMA, IF_DAMAGED)
        self.db.run("PRAGMA journal_mode = WAL")
        self.db.run("PRAGMA synchronous = NORMAL")
        self._inode = self.path.stat().st_ino

    def follow(self) -> None:
        """To a new cache, if this one was deleted while it was open."""
        if self.path.exists() and self.path.stat().st_ino != self._inode:
            self.db.close()
            self._open()

    def recall(self, name: str, default: Any = None) -> Any:
        rows = self.db.run("SELECT value FROM facts WHERE name = ?", name)
        return json.loads(rows[0][0]) if rows else default

    def remember(self, name: str, value: Any) -> None:
        self.db.run("REPLACE INTO facts VALUES (?, ?)", name, json.dumps(value))

    def save(self, snapshot: Snapshot) -> None:
        with self.db.transaction():
            self.remember("snapshot", snapshot.model_dump(mode="json"))
            self.remember("generation", snapshot.generation)

    def summary(self, key: str) -> Summary | None:
        stored = self._part(key, "summary")
        return Summary.model_validate_json(stored) if stored else None

    def details(self, key: str) -> Details | None:
        stored = self._part(key, "details")
        return Details.model_validate_json(stored) if stored else None

    def _part(self, key: str, part: str) -> bytes:
        if key.startswith(KEPT):
            return self.archive.file(key.removeprefix(KEPT), part)
        rows = self.db.run(f"SELECT {part} FROM records WHERE key = ?", key)
        return str(rows[0][0]).encode() if rows else b""

    def keep_for_good(self, key: str) -> str:
        """Copy a result to the archive. Gives its key there."""
        return KEPT + self.archive.keep({p: self._part(key, p) for p in ("summary", "details")})

    def put(self, key: str, record: Record) -> None:
        summary = record.summary.model_dump_json()
        with self.db.transaction():
            self.db.run("REPLACE INTO records VALUES (?, ?, ?)", key, summary, record.details)
            self.db.run("DELETE FROM to_regrade WHERE key = ?", key)

    def outside_prints(self, key: str) -> Fingerprints | None:
        """Of a work from outside the class, which it is compared with."""
        rows = self.db.run("SELECT fingerprints FROM outside WHERE key = ?", key)
        return Fingerprints.model_validate_json(rows[0][0]) if rows else None

    def outside_texts(self, key: str) -> Texts:
        rows = self.db.run("SELECT texts FROM outside WHERE key = ?", key)
        return Texts.model_validate_json(rows[0][0]) if rows else Texts()

    def put_outside(self, key: str, prints: Fingerprints, texts: Texts) -> None:
        values = key, prints.model_dump_json(), texts.model_dump_json()
        self.db.run("REPLACE INTO outside VALUES (?, ?, ?)", *values)

    def regrade_all(self) -> None:
        """The records stay until they are replaced, since the site may be showing them."""
        self.db.run("REPLACE INTO to_regrade SELECT key FROM records")

    def is_stale(self, key: str) -> bool:
        return bool(self.db.run("SELECT 1 FROM to_regrade WHERE key = ?", key))

    def keep_only(self, keys: Collection[str]) -> None:
        with self.db.transaction():
            for table in ("records", "outside"):
                for key in {key for (key,) in self.db.run(f"SELECT key FROM {table}")} - set(keys):
                    self.db.run(f"DELETE FROM {table} WHERE key = ?", key)
            self.db.run("DELETE FROM to_regrade")

    def close(self) -> None:
        self.db.close()
