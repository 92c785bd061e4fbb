"""The cache: what one run leaves for the next, and for the site. It may be deleted."""

import json
from collections.abc import Collection
from pathlib import Path
from typing import Any, Self

from autograder.classroom.database import Database
from autograder.classroom.model.results import Details, Fingerprints, Record, Summary, Texts

FORMAT_VERSION = 3  # version 1 held the run's settings too, and 2 had no outside work
STATE_FILE = ".state.sqlite"
SCHEMA = """
CREATE TABLE IF NOT EXISTS facts (name TEXT PRIMARY KEY, value TEXT);
CREATE TABLE IF NOT EXISTS records (key TEXT PRIMARY KEY, summary, details);
CREATE TABLE IF NOT EXISTS outside (key TEXT PRIMARY KEY, fingerprints, texts);
CREATE TABLE IF NOT EXISTS to_regrade (key TEXT PRIMARY KEY)
"""
IF_DAMAGED = "It is only a cache: delete it, and run `autograder class` again."


class Store:
    def __init__(self, folder: Path) -> None:
        self.db = Database(folder / STATE_FILE, FORMAT_VERSION, SCHEMA, IF_DAMAGED)
        self.db.run("PRAGMA journal_mode = WAL")
        self.db.run("PRAGMA synchronous = NORMAL")

    def recall(self, name: str, default: Any = None) -> Any:
        rows = self.db.run("SELECT value FROM facts WHERE name = ?", name)
        return json.loads(rows[0][0]) if rows else default

    def remember(self, name: str, value: Any) -> None:
        self.db.run("REPLACE INTO facts VALUES (?, ?)", name, json.dumps(value))

    def summary(self, key: str) -> Summary | None:
        """None too for one that is to be graded again."""
        is_stale = self.db.run("SELECT 1 FROM to_regrade WHERE key = ?", key)
        stored = None if is_stale else self.stored_summary(key)
        return Summary.model_validate_json(stored) if stored else None

    def stored_summary(self, key: str) -> str | None:
        """As JSON."""
        rows = self.db.run("SELECT summary FROM records WHERE key = ?", key)
        return rows[0][0] if rows else None

    def details(self, key: str) -> Details | None:
        rows = self.db.run("SELECT details FROM records WHERE key = ?", key)
        return Details.model_validate_json(rows[0][0]) if rows and rows[0][0] else None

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

    def keep_only(self, keys: Collection[str]) -> None:
        with self.db.transaction():
            for table in ("records", "outside"):
                for key in {key for (key,) in self.db.run(f"SELECT key FROM {table}")} - set(keys):
                    self.db.run(f"DELETE FROM {table} WHERE key = ?", key)
            self.db.run("DELETE FROM to_regrade")

    def close(self) -> None:
        self.db.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


def student_seconds(folder: Path) -> dict[str, float]:
    """The time inside each student's code, by ID, in the last finished run on `folder`."""
    with Store(folder) as store:
        keys = {student: last["key"] for student, last in store.recall("standings", {}).items()}
        found = {student: store.summary(key) for student, key in keys.items()}
    return {student: summary.student_seconds for student, summary in found.items() if summary}
