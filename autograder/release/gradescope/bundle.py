"""What the zip holds besides Otter's files, and reading that back once it is unpacked."""

import os
import subprocess
import sys
from pathlib import Path
from typing import Literal

from pydantic import BaseModel

from autograder.course.assignment import Assignment
from autograder.course.layout import PACKAGE, Course
from autograder.course.manifest import DEFAULT_EDITION
from autograder.errors import GraderFault
from autograder.result import DataInUse

ENGINE, COURSE, DATA, LABEL = "engine", "course", "data", "bundle.json"
LEFT_OUT = {"__pycache__", "_course", "correct"}


class Label(BaseModel):
    format_version: Literal[1] = 1
    assignment: str
    data: DataInUse
    editions: list[str] = [DEFAULT_EDITION]


def pack(editions: list[Assignment]) -> dict[str, bytes]:
    assignment = editions[0]
    name, data = assignment.name, assignment.chosen_data
    files = _tree(PACKAGE, f"{ENGINE}/{PACKAGE.name}")
    files |= _tree(assignment.source, f"{COURSE}/solutions/{name}")
    if assignment.manifest.libraries:
        files[f"{COURSE}/constraints.txt"] = assignment.course.pins.read_bytes()
    # The shipped set goes in even beside another: checks use it to recognise work done on it.
    files |= _tree(assignment.course.root / "data" / name, f"{COURSE}/data/{name}")
    if data.in_use != assignment.on_shipped_data().chosen_data.in_use:
        files |= {f"{DATA}/{name}/{file}": content for file, content in data.files.items()}
    label = Label(assignment=name, data=data.in_use, editions=[each.edition for each in editions])
    return files | {LABEL: label.model_dump_json().encode()}


def unpacked_editions(source: Path) -> list[Assignment]:
    """The assignment in the unpacked zip, its data described as when the zip was built."""
    label = Label.model_validate_json((source / LABEL).read_bytes())
    given = source / DATA if (source / DATA).is_dir() else None
    assignment = Assignment(Course(source / COURSE), label.assignment, given, label.editions[0])
    if assignment.chosen_data.in_use.fingerprint != label.data.fingerprint:
        raise GraderFault("The data in the zip have changed since it was built. Build it again.")
    assignment.chosen_data.in_use = label.data
    return assignment.in_editions(label.editions)


def run_unpacked(source: Path, *arguments: str | Path) -> "subprocess.CompletedProcess[str]":
    """Run the unpacked zip's own engine, whichever is installed."""
    return subprocess.run(
        [sys.executable, "-P", "-m", "autograder.release.gradescope", *arguments],
        env=os.environ | {"PYTHONPATH": str(source / ENGINE), "OPENBLAS_NUM_THREADS": "1"},
        cwd=source,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        errors="backslashreplace",
        check=False,
    )


def _tree(folder: Path, prefix: str) -> dict[str, bytes]:
    relative = (path.relative_to(folder) for path in folder.rglob("*") if path.is_file())
    return {
        f"{prefix}/{path.as_posix()}": (folder / path).read_bytes()
        for path in relative
        if LEFT_OUT.isdisjoint(path.parts) and not any(part[0] == "." for part in path.parts)
    }
