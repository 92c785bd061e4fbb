"""Read 10-mers, and save and load trees. Provided; do not change it."""

import json
import re
from pathlib import Path
from typing import Any

BASES = "ACGT"
POSITIONS = range(1, 11)  # counted from 1, so position p of a sequence is sequence[p - 1]
TREE_FORMAT = 1

Tree = dict[str, Any]  # a node, and all that lies below it


def read_sequences(path: str) -> list[str]:
    """The 10-mers in a file, in capitals, repeats included.

    Titles, headers and comments may come first. Anything else that is not a 10-mer with GT at
    positions 5 and 6 raises ValueError, with the line and the cause.
    """
    content = Path(path).read_bytes()
    is_utf16 = content.startswith((b"\xff\xfe", b"\xfe\xff"))
    text = content.decode("utf-16" if is_utf16 else "utf-8-sig", errors="replace")
    sequences: list[str] = []
    for number, line in enumerate(text.splitlines(), 1):
        fields = re.findall(r"""[^\s,;|"'\ufeff\u200b\x1a]+""", line.upper())
        if not fields or fields[0].startswith(("#", ">")):
            continue
        if sequences or any(map(_resembles_dna, fields)):
            sequences.append(_ten_mer(fields, f"{path}, line {number}"))
    if not sequences:
        raise ValueError(f"{path} holds no 10-mers. It should be plain text, with one on a line.")
    return sequences


def _resembles_dna(field: str) -> bool:
    """Tells a mistyped first 10-mer, which must not be dropped, from a word of a title."""
    return sum(letter in "ACGTUN" for letter in field) >= max(4, 0.8 * len(field))


def _ten_mer(fields: list[str], place: str) -> str:
    found = " ".join(fields)
    if len(fields) > 1:
        cause = "should be one 10-mer and nothing else"
    elif not set(found) <= set(BASES):
        cause = "has other letters than A, C, G and T"
    elif len(found) != len(POSITIONS):
        cause = f"has {len(found)} bases, not 10"
    elif found[4:6] != "GT":
        cause = "does not have GT at positions 5 and 6"
    else:
        return found
    raise ValueError(f"{place}: {found[:40]!r} {cause}.")


def read_set(name: str) -> tuple[list[str], list[str]]:
    """The positives and the negatives of the set "training" or "validation"."""
    return read_sequences(f"{name}_positives.txt"), read_sequences(f"{name}_negatives.txt")


def save_tree(tree: Tree, path: str) -> None:
    """Keys of your own are left out, as they may hold what JSON cannot, such as a node's parent."""
    saved = {"format": TREE_FORMAT, "tree": _without_own_keys(tree)}
    # JSON does not know numpy's numbers, which tolist() turns into Python's.
    text = json.dumps(saved, default=lambda value: value.tolist())
    Path(path).write_text(text + "\n", encoding="utf-8")


def _without_own_keys(node: Tree) -> Tree:
    counts = {key: node[key] for key in ("pos", "neg")}
    if not node.get("yes"):
        return counts
    question = {key: node[key] for key in ("position", "base", "gain")}
    return counts | question | {branch: _without_own_keys(node[branch]) for branch in ("yes", "no")}


def load_tree(path: str) -> Tree:
    """Raise ValueError unless save_tree wrote the file."""
    try:
        saved = json.loads(Path(path).read_bytes())
    except (FileNotFoundError, ValueError):
        saved = None
    match saved:
        case {"format": version, "tree": dict(tree)} if version == TREE_FORMAT:
            return tree
    raise ValueError(f"There is no tree in {path}. Run `python grade.py run id3.py train` first.")
