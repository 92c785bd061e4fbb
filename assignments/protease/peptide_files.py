"""Read the data files of problem 3. Provided; do not change it."""

import re

import numpy as np
from numpy.typing import NDArray

RESIDUES = "GPAVLIMCFYWHKRQNEDST"
WINDOW = 8
FEATURES = WINDOW * len(RESIDUES)

TRAIN_FILE = "q2_train_set.txt"
TEST_FILE = "q2_test_set.txt"
GAG_FILE = "q2_gag_sequence.txt"

_SEPARATORS = str.maketrans(",;|\"'", "     ")


def read_rows(path: str) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """X, of shape (N, 160), and y, of shape (N,). Both hold the integers 0 and 1.

    Raise ValueError, with the line and the cause, if the file is malformed.
    """
    rows: dict[int, str] = {}
    for number, line in _lines(path):
        fields = _fields(line)
        if fields and (rows or not _is_heading(fields)):
            rows[number] = _digits(fields, f"{path}, line {number}")
    if not rows:
        raise ValueError(f"{path} has no rows of {FEATURES + 1} zeros and ones.")
    characters = np.frombuffer("".join(rows.values()).encode(), np.uint8)
    table = (characters == ord("1")).reshape(len(rows), FEATURES + 1)
    X, y = table[:, :-1].astype(np.int64), table[:, -1].astype(np.int64)
    for row, position in np.argwhere(X.reshape(len(X), WINDOW, -1).sum(axis=2) != 1)[:1]:
        raise ValueError(
            f"{path}, line {list(rows)[row]}: the {len(RESIDUES)} columns of residue "
            f"{position + 1} must hold exactly one 1. The label comes last."
        )
    if y.min() == y.max():
        raise ValueError(f"{path}: every label is {y[0]}, but both classes are needed.")
    return X, y


def read_sequence(path: str) -> str:
    """One protein, in lower case, from plain text or FASTA."""
    pieces: dict[int, str] = {}
    for number, line in _lines(path):
        letters = re.sub(r"[\s\d,;\"]|\*\s*$", "", line)
        strange = re.search(f"[^{RESIDUES}]", letters.upper())
        if not letters or (strange and not pieces and _is_title(line)):
            continue
        if strange:
            raise ValueError(
                f"{path}, line {number}: {strange[0]!r} is not one of the 20 residues. "
                f"The file must hold one protein, and a title must start with >."
            )
        pieces[number] = letters.lower()
    lengths = [len(piece) for piece in pieces.values()]
    if len(lengths) > 1 and lengths[0] < lengths[1]:  # a word such as "Gag" spells residues too
        raise ValueError(
            f"{path}, line {min(pieces)}: this short line could be residues or a title. "
            f"Join it to the next line, or start it with >."
        )
    sequence = "".join(pieces.values())
    if len(sequence) < WINDOW:
        raise ValueError(f"{path} has {len(sequence)} residues, but needs at least {WINDOW}.")
    return sequence


def _is_title(line: str) -> bool:
    """Words, as opposed to the blocks of ten residues in which databases print a protein."""
    is_blocks = re.fullmatch(r"[\d\s]*(\w{10}\s+)+\w*\s*", line)
    return line.lstrip().startswith((">", "#")) or (len(line.split()) > 1 and not is_blocks)


def _lines(path: str) -> list[tuple[int, str]]:
    with open(path, encoding="utf-8-sig", errors="replace") as file:
        text = file.read()
    if "\0" in text:
        raise ValueError(f"{path} is not UTF-8 text (it may be UTF-16). Save it as UTF-8.")
    return list(enumerate(text.replace("\x1a", "").split("\n"), start=1))


def _fields(line: str) -> list[str]:
    if line.count(";") + line.count("\t") >= FEATURES:  # then a comma is a decimal comma
        line = line.replace(",", ".")
    return line.translate(_SEPARATORS).split()


def _is_heading(fields: list[str]) -> bool:
    """A title or column names. A damaged first row still has plenty of zeros and ones."""
    return sum(_bit(field) is not None for field in fields) < len(RESIDUES)


def _bit(field: str) -> str | None:
    try:
        return {0.0: "0", 1.0: "1"}.get(float(field))
    except ValueError:
        return {"false": "0", "true": "1"}.get(field.lower())


def _digits(fields: list[str], place: str) -> str:
    if len(fields) != FEATURES + 1:
        raise ValueError(
            f"{place}: a row needs {FEATURES + 1} values ({FEATURES} features and a label), "
            f"and this one has {len(fields)}."
        )
    digits = "".join(fields)
    if re.fullmatch(f"[01]{{{len(fields)}}}", digits):
        return digits
    if fields[-1] == "-1":  # as the published HIV-1 set writes "not cut"
        fields[-1] = "0"
    bits = [_bit(field) for field in fields]
    if None in bits:
        column = bits.index(None)
        raise ValueError(f"{place}, column {column + 1}: {fields[column][:20]!r} is not 0 or 1.")
    return "".join(map(str, bits))
