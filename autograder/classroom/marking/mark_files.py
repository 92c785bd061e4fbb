"""Finding the marks sheets in an output folder, and keeping a copy of each version."""

import re
from collections.abc import Mapping
from datetime import datetime
from pathlib import Path

from autograder.classroom.marking import workbooks
from autograder.classroom.names import short_hash
from autograder.classroom.sheets import Sheet, read_sheet, title_key
from autograder.errors import Refused
from autograder.files import FORBIDDEN, write_atomically
from autograder.text import decode

SHEET, BACKUPS = "marks.csv", "backups"
HAS_CODE = re.compile(r"v\d+-[0-9a-f]{10}-[0-9a-f]{6}")
OTHER_FILES = re.compile(
    r"[.~]|edited-|gradebook|roster|groups\.|(brightspace|canvas|moodle)_upload|blackboard_",
    re.IGNORECASE,
)
TEXT_KINDS = (".csv", ".tsv", ".txt")
KINDS = (*TEXT_KINDS, *workbooks.KINDS, ".xls", ".xlsb", ".fods", ".numbers")
MOVE_OUT = "move the sheet out of the folder: marks that were read before are kept."

Sheets = dict[str, tuple[bytes, Sheet]]  # by name, each with its CSV


def find_sheets(folder: Path, errors: list[str], kinds: tuple[str, ...] = KINDS) -> Sheets:
    """Markers may each have a copy. A workbook that cannot be read is only added to `errors`."""
    sheets: Sheets = {}
    for path in sorted(folder.iterdir()):
        name, kind = path.name, path.suffix.lower()
        if kind not in kinds or OTHER_FILES.match(name) or not path.is_file():
            continue
        try:
            tables = {name: path.read_bytes()} if kind in TEXT_KINDS else workbooks.read_tabs(path)
            sheets |= _marks_among(tables, name)
        except Refused as cause:
            if kind in TEXT_KINDS:
                raise Refused(f"{cause} Mend it, or {MOVE_OUT}") from cause
            errors.append(
                f"{name} was not read: {str(cause).rstrip('.')}. If it holds marks, save them as "
                f"CSV in this folder. Then move the workbook out of it."
            )
    return sheets


def _marks_among(tables: Mapping[str, bytes], file: str) -> Sheets:
    """Those of a file's tables that are marks sheets. One that was meant as such has to be read."""
    sheets, refusals = {}, []
    for name, raw in tables.items():
        try:
            sheets[name] = raw, parse_marks(raw, name)
        except Refused as refusal:
            if HAS_CODE.search(decode(raw[:2000])):
                raise
            refusals.append(refusal)
    if refusals and not sheets and "marks" in file.lower():
        raise refusals[0]
    return sheets


def parse_marks(raw: bytes, label: str) -> Sheet:
    def is_header(rows: list[list[str]]) -> bool:
        titles = {title_key(title).removesuffix("s") for title in rows[0]}
        return {"student", "question", "mark"} <= titles

    return read_sheet(raw, label, is_header, "the columns student, question and mark")


def back_up(folder: Path, name: str, raw: bytes) -> None:
    tag = short_hash(raw.hex(), 8)
    if not any((folder / BACKUPS).glob(f"*-{tag}-*")):
        stamp = f"{datetime.now():%Y%m%d-%H%M%S%f}"
        file = re.sub(f"/|{FORBIDDEN}", "_", name[:80])  # a tab's name may hold anything
        file += "" if file.lower().endswith(TEXT_KINDS) else ".csv"
        write_atomically(folder / BACKUPS / f"{stamp}-{tag}-{file}", raw)
