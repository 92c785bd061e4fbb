"""What one run leaves for the next. SQLite makes each step atomic, and keeps other runs out."""

import json
import sqlite3
from collections.abc import Collection
from pathlib import Path
from typing import Any, Self

from autograder.classroom.batch.record import Details, Record, Summary
from autograder.errors import Refused

FORMAT_VERSION = 1
STATE_FILE = ".state.sqlite"


class Store:
    def __init__(self, folder: Path) -> None:
        path = folder / STATE_FILE
        self.db = sqlite3.connect(path, timeout=0, isolation_level=None)
        try:
            # In this mode the lock is held until the process ends, however it ends.
            self.db.executescript(
                "PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE; COMMIT;"
                "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;"
            )
            if self.db.execute("PRAGMA user_version").fetchone()[0] > FORMAT_VERSION:
                self.db.close()
                raise Refused(f"{folder} was written by a newer autograder. Use that one.")
            self.db.executescript(
                f"PRAGMA user_version = {FORMAT_VERSION};"
                "CREATE TABLE IF NOT EXISTS facts (name TEXT PRIMARY KEY, value TEXT);"
                "CREATE TABLE IF NOT EXISTS records (key TEXT PRIMARY KEY, summary, details);"
            )
        except sqlite3.DatabaseError as error:
            self.db.close()
            if error.sqlite_errorcode == sqlite3.SQLITE_BUSY:
                raise Refused(f"Another run is using {folder}. Wait for it to end.") from error
            raise Refused(
                f"{path} cannot be used ({error}). Delete it and run again with all your options: "
                f"staff's marks are not in it."
            ) from error

    def recall(self, name: str, default: Any = None) -> Any:
        row = self.db.execute("SELECT value FROM facts WHERE name = ?", [name]).fetchone()
        return json.loads(row[0]) if row else default

    def remember(self, name: str, value: Any) -> None:
        self.db.execute("REPLACE INTO facts VALUES (?, ?)", [name, json.dumps(value)])

    def summary(self, key: str) -> Summary | None:
        row = self.db.execute("SELECT summary FROM records WHERE key = ?", [key]).fetchone()
        return Summary.model_validate_json(row[0]) if row else None

    def details(self, key: str) -> Details | None:
        row = self.db.execute("SELECT details FROM records WHERE key = ?", [key]).fetchone()
        return Details.model_validate_json(row[0]) if row and row[0] else None

    def put(self, key: str, record: Record) -> None:
        values = [key, record.summary.model_dump_json(), record.details]
        self.db.execute("REPLACE INTO records VALUES (?, ?, ?)", values)

    def keep_only(self, keys: Collection[str]) -> None:
        stale = {key for (key,) in self.db.execute("SELECT key FROM records")} - set(keys)
        self.db.executemany("DELETE FROM records WHERE key = ?", [[key] for key in stale])

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.db.close()


def student_seconds(folder: Path) -> dict[str, float]:
    """The time inside each student's code, by ID, in the last finished run on `folder`."""
    with Store(folder) as store:
        keys = {student: last["key"] for student, last in store.recall("standings", {}).items()}
        found = {student: store.summary(key) for student, key in keys.items()}
    return {student: summary.student_seconds for student, summary in found.items() if summary}
