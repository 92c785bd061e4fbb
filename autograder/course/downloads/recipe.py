"""Following an assignment's `download.py`, and keeping what it makes with a record of what arrived.

That file has `ADDRESSES`, and `prepare(arrived)`. The function gets the bytes of each download by
its file name, and returns the text of each data file by name, or raises ValueError with the cause.
"""

import hashlib
import shutil
import tempfile
from collections.abc import Mapping
from datetime import UTC, datetime
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ValidationError
from rich.console import Console

from autograder.course.assignment import Assignment
from autograder.course.downloads.fetching import fetch, file_name, mirrored, without_password
from autograder.course.modules import Modules
from autograder.errors import BrokenAssignment, Refused
from autograder.files import write_tree

RECIPE = "download.py"
RECORD = "download.json"


def download(assignment: Assignment, mirror: str | None, again: bool, console: Console) -> bool:
    """Whether anything was fetched. A refusal leaves the assignment's data as they were."""
    folder = assignment.course.downloads / assignment.name
    recover(folder)
    # A source may change during a term, and the students' work has to meet the data that they got.
    if folder.exists() and not again:
        if is_as_downloaded(folder):
            return False
        raise Refused(
            f"{folder} was changed, or was not made by this command. To replace it, add --again."
        )
    path = assignment.source / RECIPE
    recipe = Modules({RECIPE: path.read_bytes()} | assignment.provided_files).module(path.stem)
    places = {file_name(address): mirrored(address, mirror) for address in recipe.ADDRESSES}
    arrived = {name: fetch(place, console) for name, place in places.items()}
    try:
        texts = recipe.prepare(arrived)
    except ValueError as error:
        raise Refused(f"What arrived is not the expected data: {error}") from error
    data = assignment.declared.data
    if not set(data.files) <= set(texts) <= {*data.files, *data.optional}:
        raise BrokenAssignment(
            f"{path} makes {sorted(texts)}, but assignment.toml lists {data.files} as the data."
        )
    files = {name: text.encode() for name, text in texts.items()}
    install(folder, files, {without_password(places[n]): arrived[n] for n in places})
    return True


class Receipt(BaseModel):
    version: Literal[1]
    downloaded: datetime
    arrived: dict[str, str]  # SHA-256, by address
    files: dict[str, str]  # SHA-256, by name


def _hashes(contents: Mapping[str, bytes]) -> dict[str, str]:
    return {key: hashlib.sha256(content).hexdigest() for key, content in contents.items()}


def is_as_downloaded(folder: Path) -> bool:
    try:
        record = Receipt.model_validate_json((folder / RECORD).read_bytes())
        return record.files == _hashes({n: (folder / n).read_bytes() for n in record.files})
    except (OSError, ValidationError):
        return False


def _set_aside(folder: Path) -> Path:
    return folder.with_name(f".{folder.name}.old")


def recover(folder: Path) -> None:
    """Put the old folder back, if a replacement was stopped between its two renames."""
    if _set_aside(folder).is_dir() and not folder.exists():
        _set_aside(folder).rename(folder)


def install(folder: Path, files: Mapping[str, bytes], arrived: Mapping[str, bytes]) -> None:
    """The folder is only ever renamed, so nobody sees half of it, or old files beside new ones."""
    now = datetime.now(UTC).replace(microsecond=0)
    record = Receipt(version=1, downloaded=now, arrived=_hashes(arrived), files=_hashes(files))
    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder.parent, prefix=".") as staging:
        new, old = Path(staging, folder.name), _set_aside(folder)
        write_tree(new, {**files, RECORD: record.model_dump_json(indent=2).encode() + b"\n"})
        try:
            if folder.exists():
                shutil.rmtree(old, ignore_errors=True)
                folder.rename(old)
            new.rename(folder)
        finally:
            recover(folder)
    shutil.rmtree(old, ignore_errors=True)
