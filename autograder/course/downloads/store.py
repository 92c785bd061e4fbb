"""The folder that holds one assignment's download, and the record of what arrived."""

import hashlib
import shutil
import tempfile
from collections.abc import Mapping
from datetime import UTC, datetime
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ValidationError

from autograder.files import write_tree

RECORD = "download.json"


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
