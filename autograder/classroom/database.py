"""The SQLite files in a class's folder: opening them, locking, and saying what went wrong."""

import errno
import sqlite3
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, Self

from autograder.errors import Refused

WAIT_SECONDS = 120  # for another process's transaction
DISK_TROUBLE = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EROFS, errno.EACCES, errno.EPERM)


class Damaged(Refused):
    pass


class OlderFormat(Refused):
    pass


class Closing:
    """For `with`."""

    def close(self) -> None:
        raise NotImplementedError

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


class Database:
    """One connection, which threads share. `if_damaged` is the advice for a damaged file."""

    def __init__(self, path: Path, versions: range, schema: str, if_damaged: str) -> None:
        """The last of `versions` is today's. The others can be read as they are."""
        version = versions[-1]
        self.path, self.if_damaged, self.lock = path, if_damaged, threading.RLock()
        with explained(path, if_damaged):
            self.connection = sqlite3.connect(
                path, timeout=WAIT_SECONDS, isolation_level=None, check_same_thread=False
            )
        self.connection.text_factory = lambda raw: raw.decode(errors="replace")
        try:
            ((found,),) = self.run("PRAGMA user_version")
            if found > version:
                raise Refused(f"{path.parent} was written by a newer autograder. Use that one.")
            if 0 < found < versions[0]:
                raise OlderFormat(f"{path} is from an earlier version. Run `autograder class`.")
            if found < version:
                with explained(path, if_damaged):
                    self.connection.executescript(
                        f"BEGIN IMMEDIATE; {schema}; PRAGMA user_version = {version}; COMMIT"
                    )
        except Refused:
            self.close()
            raise

    def run(self, statement: str, *values: Any) -> list[Any]:
        with self.lock, explained(self.path, self.if_damaged):
            return self.connection.execute(statement, values).fetchall()

    @contextmanager
    def transaction(self) -> Iterator[None]:
        with self.lock:
            self.run("BEGIN IMMEDIATE")
            try:
                yield
                self.run("COMMIT")
            finally:
                self.connection.rollback()

    def close(self) -> None:
        with self.lock:
            self.connection.close()


@contextmanager
def explained(path: Path, if_damaged: str, if_busy: str = "") -> Iterator[None]:
    try:
        yield
    except sqlite3.DatabaseError as error:
        code = getattr(error, "sqlite_errorcode", 0) & 0xFF
        if code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
            raise Damaged(f"{path} is damaged ({error}). {if_damaged}") from error
        if code == sqlite3.SQLITE_BUSY:
            usual = f"Another run is using {path.parent}. Wait for it to end."
            raise Refused(if_busy or usual) from error
        if isinstance(error, sqlite3.OperationalError):
            raise _cannot_write(path, str(error)) from error
        raise


@contextmanager
def disk_errors(folder: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        path = Path(error.filename2 or error.filename or folder)
        if isinstance(error, PermissionError) and path.is_relative_to(folder) and path.is_file():
            raise held_open([path]) from error
        if error.errno in DISK_TROUBLE and (path.is_relative_to(folder) or not folder.exists()):
            raise _cannot_write(path, str(error.strerror)) from error
        raise


def held_open(paths: list[Path]) -> Refused:
    """Windows lets nobody replace a file that is open."""
    return Refused(
        f"{' and '.join(map(str, paths))} cannot be written: open in another program, such as "
        f"Excel, or closed to you. Nothing is lost: close that program, and try again."
    )


def _cannot_write(path: Path, cause: str) -> Refused:
    return Refused(
        f"{path} cannot be written ({cause}). Is the disk full, or the folder read-only? "
        f"Nothing that was saved is lost: see to that, and try again."
    )


@contextmanager
def locked(path: Path, wait_seconds: float, if_taken: str = "") -> Iterator[None]:
    """Keep other threads and processes out. The lock ends with the process, however that ends."""
    advice = "Delete it: it holds nothing."
    with explained(path, advice):
        connection = sqlite3.connect(path, timeout=wait_seconds, isolation_level=None)
    with closing(connection):
        with explained(path, advice, if_taken):
            connection.executescript("PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE")
        yield
