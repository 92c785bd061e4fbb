"""For `autograder data`: the HIV-1 protease set of Rögnvaldsson, You and Garwicz (2015)."""

import hashlib
import io
import re
import zlib
from pathlib import PurePosixPath
from zipfile import BadZipFile, ZipFile

from peptide_files import RESIDUES, TEST_FILE, TRAIN_FILE, WINDOW

from autograder.text import decode

ARCHIVE = "newHIV-1_data.zip"
ADDRESSES = [f"https://archive.ics.uci.edu/ml/machine-learning-databases/00330/{ARCHIVE}"]
ROWS = {"746Data.txt": 746, "1625Data.txt": 1625, "impensData.txt": 947, "schillingData.txt": 3272}
MAX_MEMBER_BYTES = 2**20
TEST_ROWS = 528
SEED = 464


def prepare(arrived: dict[str, bytes]) -> dict[str, str]:
    try:
        with ZipFile(io.BytesIO(arrived[ARCHIVE])) as archive:
            rows = [row for name in ROWS for row in _rows(_member(archive, name), name)]
    except (BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        raise ValueError(f"{ARCHIVE} cannot be read as a zip ({error}).") from error
    # Sorting by a hash shuffles alike with every version of Python and numpy.
    order = sorted(range(len(rows)), key=lambda i: hashlib.sha256(f"{SEED} {i}".encode()).digest())
    return {
        TRAIN_FILE: "".join(rows[i] for i in order[TEST_ROWS:]),
        TEST_FILE: "".join(rows[i] for i in order[:TEST_ROWS]),
    }


def _member(archive: ZipFile, name: str) -> str:
    found = [entry for entry in archive.infolist() if PurePosixPath(entry.filename).name == name]
    if len(found) != 1:
        raise ValueError(f"{ARCHIVE} holds {len(found)} files named {name}, and should hold one.")
    if found[0].file_size > MAX_MEMBER_BYTES:
        raise ValueError(f"{name} has {found[0].file_size:,} bytes, which is far too many.")
    with archive.open(found[0]) as member:
        return decode(member.read(MAX_MEMBER_BYTES))


def _rows(text: str, name: str) -> list[str]:
    """Each `PEPTIDE,±1` as a line of one-hot features and a label."""
    blocks = {one: ",".join(str(int(one == other)) for other in RESIDUES) for one in RESIDUES}
    rows = []
    for number, line in enumerate(text.split("\n"), start=1):
        if match := re.fullmatch(rf"\s*([{RESIDUES}]{{{WINDOW}}})\s*,\s*([+-]?)1\s*", line):
            label = "0" if match[2] == "-" else "1"
            rows.append(",".join([*(blocks[residue] for residue in match[1]), label]) + "\n")
        elif line.strip():
            raise ValueError(f"{name}, line {number}: {line[:40]!r} is not an 8-mer and 1 or -1.")
    if len(rows) != ROWS[name]:
        raise ValueError(f"{name} has {len(rows):,} rows, and should have {ROWS[name]:,}.")
    if len({row[-2] for row in rows}) == 1:
        raise ValueError(f"{name} has only one of the two labels.")
    return rows
