"""Tables as spreadsheets save them, and CSV that stays text when one opens it."""

import csv
import io
import re
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from autograder.errors import Refused
from autograder.text import decode, printable

MAX_MB = 50
ROWS_ABOVE_HEADER = 20
SAVE_AS_UNICODE = 'save the sheet as "CSV UTF-8"'
WORKBOOK_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]")
NUMBER = re.compile(r"[+-]?(\d+[.,]?\d*|[.,]\d+)(E[+-]\d+)?")
HARMLESS = re.compile(r"-[\d.,]*")  # a negative number, or Moodle's dash for "never"

Cell = str | float | None


@dataclass
class Sheet:
    rows: list[list[str]]  # all of them, blank ones too, padded to the header's width
    header_at: int
    delimiter: str
    is_unicode: bool = True  # if not, the file does not say which letters it means

    @property
    def header(self) -> list[str]:
        return self.rows[self.header_at]

    def column(self, *titles: str) -> int | None:
        """The place of the first of these that the header has."""
        header = list(map(title_key, self.header))
        return next((header.index(title) for title in titles if title in header), None)

    def body(self) -> list[tuple[int, list[str]]]:
        """The rows that hold anything, each with the number that a spreadsheet gives it."""
        numbered = list(enumerate(self.rows, start=1))[self.header_at + 1 :]
        return [(number, row) for number, row in numbered if "".join(row).strip()]


def title_key(title: str) -> str:
    return " ".join(title.casefold().replace("_", " ").replace("\ufeff", "").split())


def cell(row: Sequence[str], column: int | None) -> str:
    """A cell's text, less the apostrophe that `render` may have put before it."""
    text = "" if column is None else row[column].strip()
    return text[1:].strip() if text.startswith("'") and FORMULA.match(text, 1) else text


def read_sheet(
    raw: bytes, label: str, is_header: Callable[[list[list[str]]], bool], wanted: str
) -> Sheet:
    """`is_header` is given the rows from a candidate on. It settles the separator too."""
    if raw.startswith(WORKBOOK_SIGNATURES):
        raise Refused(f"{label} is an Excel or LibreOffice workbook. Save it as CSV.")
    if len(raw) > MAX_MB * 2**20:
        raise Refused(f"{label} is larger than the limit for a sheet, {MAX_MB} MB.")
    text, damage = decode(raw), ""
    for delimiter in sorted(",;\t|", key=text[:2000].count, reverse=True):
        reader = csv.reader(io.StringIO(text), delimiter=delimiter, strict=True)
        try:
            rows = list(reader)
        except csv.Error as error:
            # Read leniently, a stray quote would swallow the rows after it.
            damage = damage or f"{label}, line {reader.line_num}: a quote is misplaced ({error})."
            continue
        for at in range(min(len(rows), ROWS_ABOVE_HEADER)):
            if rows[at] and is_header(rows[at:]):
                for row in rows[at:]:
                    row += [""] * (len(rows[at]) - len(row))
                return Sheet(rows, at, delimiter, _is_unicode(raw))
    cause = damage or f"{label} has no header row with {wanted}."
    if not _is_unicode(raw):
        cause += f" Its encoding may be why: {SAVE_AS_UNICODE}."
    raise Refused(cause)


def _is_unicode(raw: bytes) -> bool:
    return b"\0" in raw or raw.decode(errors="replace").encode() == raw  # UTF-16, or UTF-8


def as_number(typed: str) -> float | None:
    """A mark as it is typed in a sheet or on the site, with either decimal sign."""
    text = unicodedata.normalize("NFKC", typed).replace("−", "-").strip()
    return float(text.replace(",", ".")) if NUMBER.fullmatch(text) else None


def number(value: float) -> str:
    return f"{round(value, 4) + 0.0:.10g}"


def render(rows: Iterable[Sequence[Cell]], delimiter: str = ",") -> bytes:
    """With a byte-order mark, without which Excel garbles accents."""
    lines = (delimiter.join(map(_field, row)) + "\r\n" for row in rows)
    return "".join(lines).encode("utf-8-sig")


def _field(value: Cell) -> str:
    if not isinstance(value, str):
        return "" if value is None else number(value)
    text = printable(value)
    if FORMULA.match(text) and not HARMLESS.fullmatch(text):
        text = f"'{text}"
    # The csv module quotes one separator only. LibreOffice splits at all three by default.
    return '"' + text.replace('"', '""') + '"' if re.search(r'[,;\t|"\n]', text) else text
