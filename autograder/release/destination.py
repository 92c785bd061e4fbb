"""Writing a kit's folder and zip, over nothing but an earlier kit that nobody has worked in."""

import os
import zipfile
from pathlib import Path

from autograder.errors import Refused
from autograder.files import make_zip, write_atomically
from autograder.kit.packing import RECORD, as_released
from autograder.submission.reading import Files

# What trying a kit out, or keeping it in git, leaves in it. These stay where they are.
BYSTANDERS = {
    *(".git", ".venv", "__pycache__", ".pytest_cache", ".ipynb_checkpoints"),
    *(".OTTER_LOG", ".DS_Store", ".history"),
}


def write_kit(files: Files, folder: Path, archive: Path) -> None:
    old = _replaceable_in_folder(folder, files)
    if os.path.lexists(archive):
        zipped = _read_archive(archive, f"{folder.name}/")
        _require_untouched(archive, zipped, zipped.get(RECORD, b""), files)
    # The record goes last, so that a release that was cut short can be run again.
    for name in old.keys() - files.keys():
        (folder / name).unlink()
    for name in sorted(files, key=lambda name: name == RECORD):
        if old.get(name) != files[name]:
            write_atomically(folder / name, files[name])
    write_atomically(archive, make_zip(files, f"{folder.name}/"))


def _replaceable_in_folder(folder: Path, new: Files) -> Files:
    if os.path.lexists(folder) and not folder.is_dir():
        raise _in_the_way(folder, "is not a folder")
    found: Files = {}
    record = (folder / RECORD).read_bytes() if (folder / RECORD).is_file() else b""
    for parent, folders, names in os.walk(folder):
        folders[:] = set(folders) - BYSTANDERS
        for path in (Path(parent, name) for name in sorted({*names, *folders} - BYSTANDERS)):
            name = path.relative_to(folder).as_posix()
            if path.is_symlink() or not (path.is_file() or path.is_dir()):
                raise _in_the_way(folder, f"holds {name}, which is not a plain file")
            if path.is_file():
                found[name] = path.read_bytes()
                _require_untouched(folder, {name: found[name]}, record, new)
    return found


def _read_archive(archive: Path, prefix: str) -> Files:
    try:
        with zipfile.ZipFile(archive) as opened:
            return {name.removeprefix(prefix): opened.read(name) for name in opened.namelist()}
    except (zipfile.BadZipFile, RuntimeError) as error:
        raise _in_the_way(archive, "is not a kit") from error


def _require_untouched(place: Path, old: Files, record: bytes, new: Files) -> None:
    released = as_released(old, record)
    for name in sorted(old):
        if name not in released and old[name] != new.get(name):
            raise _in_the_way(place, f"holds {name}, which no release wrote as it is now")


def _in_the_way(place: Path, cause: str) -> Refused:
    return Refused(f"{place} {cause}. Nothing was written. Move it away, or give another --out.")
