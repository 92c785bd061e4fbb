"""The cache: what was worked out from the attempts and the course. It may be deleted."""

import json
import secrets
from collections.abc import Collection
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, Field

from autograder.classroom.database import Closing, Damaged, Database, OlderFormat
from autograder.classroom.model.archive import Archive
from autograder.classroom.model.paper import Paper
from autograder.classroom.model.summaries import Details, Record, Summary

VERSIONS = range(4, 6)
STATE_FILE = ".state.sqlite"
SCHEMA = """
CREATE TABLE IF NOT EXISTS facts (name TEXT PRIMARY KEY, value TEXT);
CREATE TABLE IF NOT EXISTS records (key TEXT PRIMARY KEY, summary, details);
DROP TABLE IF EXISTS outside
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
    """Results by their keys, also published ones in the archive, and the works of --compare."""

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
        stored = self.part(key, "summary")
        return Summary.model_validate_json(stored) if stored else None

    def details(self, key: str) -> Details | None:
        stored = self.part(key, "details")
        return Details.model_validate_json(stored) if stored else None

    def part(self, key: str, part: Literal["summary", "details"]) -> bytes:
        if key.startswith(KEPT):
            return self.archive.file(key.removeprefix(KEPT), part)
        rows = self.db.run(f"SELECT {part} FROM records WHERE key = ?", key)
        return str(rows[0][0]).encode() if rows else b""

    def keep_for_good(self, key: str) -> str:
        """Copy a result to the archive. Gives its key there."""
        parts = {"summary": self.part(key, "summary"), "details": self.part(key, "details")}
        return KEPT + self.archive.keep(parts)

    def put(self, key: str, record: Record) -> None:
        summary = record.summary.model_dump_json()
        self.db.run("REPLACE INTO records VALUES (?, ?, ?)", key, summary, record.details)

    def keep_only(self, keys: Collection[str]) -> None:
        kept = json.dumps(list(keys))
        self.db.run("DELETE FROM records WHERE key NOT IN (SELECT value FROM json_each(?))", kept)

    def close(self) -> None:
        self.db.close()
