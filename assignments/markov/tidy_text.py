"""Reduce a book to 27 symbols: the letters a to z, and the space. Provided; do not change it.

Run it as: python tidy_text.py heart.of.darkness.txt
"""

import re
import sys
from pathlib import Path

LINE_WIDTH = 72


def tidy(text: str) -> str:
    """The text in 27 symbols, on one line that ends in a space."""
    text = re.sub("--|[–—―]", " ", text.lower())  # a dash parts two words
    text = re.sub(r"-[ \t]*\n\s*", "", text)  # a hyphen at the end of a line joins one
    text = re.sub(r"[^a-z\s]", "", text)
    return re.sub(r"\s+", " ", text + " ")


def wrap(text: str) -> str:
    """Break the text into lines after spaces. Dropping the line ends gives it back unchanged."""
    pieces = re.findall(rf".{{1,{LINE_WIDTH}}}(?: |$)|[^ ]+ ?| ", text)
    return "\n".join(pieces)


def tidy_text(file_name: str) -> str:
    """Write the tidy text to tidy.<file_name>, beside the original, and return that name."""
    source = Path(file_name)
    target = source.with_name(f"tidy.{source.name}")
    text = source.read_text(encoding="utf-8", errors="replace")
    target.write_text(wrap(tidy(text)) + "\n", encoding="utf-8")
    return str(target)


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit("Name the file to tidy: python tidy_text.py heart.of.darkness.txt")
    for name in sys.argv[1:]:
        print(f"Wrote {tidy_text(name)}")
