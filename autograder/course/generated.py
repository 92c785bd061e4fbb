"""Keeping `assignments/NAME/` in step with its source, without overwriting anyone's work."""

import json
from dataclasses import dataclass
from pathlib import Path

from autograder.course.assignment import Assignment
from autograder.course.student_files import student_files
from autograder.errors import Refused
from autograder.files import short_digest, write_atomically

RECORD = ".generated.json"  # the hash of each file as it was last generated


@dataclass
class Plan:
    folder: Path
    wanted: dict[str, bytes]
    stale: list[str]  # to write or delete; nobody has typed in them
    edited: list[str]  # somebody's work
    outdated_edits: list[str]  # somebody's work, in a file whose source has changed too
    record: dict[str, str]


def plan(assignment: Assignment) -> Plan:
    folder = assignment.course.root / "assignments" / assignment.name
    wanted = student_files(assignment.on_shipped_data())
    recorded = _read_record(folder / RECORD)
    result = Plan(folder, wanted, [], [], [], {name: short_digest(wanted[name]) for name in wanted})
    for name in sorted({*wanted, *recorded}):
        path, new, old = folder / name, result.record.get(name), recorded.get(name)
        current = short_digest(path.read_bytes()) if path.exists() else None
        if current in (new, old, None):
            if not current == new == old:
                result.stale.append(name)
        else:
            (result.edited if new == old else result.outdated_edits).append(name)
            result.record[name] = old or ""
    return result


def carry_out(changes: Plan) -> None:
    for name in changes.stale:
        if name in changes.wanted:
            write_atomically(changes.folder / name, changes.wanted[name])
        else:
            (changes.folder / name).unlink(missing_ok=True)
    record = {"format_version": 1, "files": changes.record}
    write_atomically(changes.folder / RECORD, json.dumps(record, indent=1, sort_keys=True) + "\n")


def _read_record(path: Path) -> dict[str, str]:
    try:
        return dict(json.loads(path.read_bytes())["files"]) if path.exists() else {}
    except (ValueError, KeyError, TypeError) as error:
        raise Refused(f"{path} is damaged. Restore it from version control.") from error
