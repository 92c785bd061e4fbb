"""A report in the form that a file's name promises, as Canvas names it after the student's own."""

import gzip
import html
import io
import json
import re
import tarfile
from collections.abc import Callable

from autograder.classroom.lms.route import REPORT_FILE
from autograder.files import make_zip

UNSEEN = re.compile(r"<(head|nav|style|script|svg)\b.*?</\1>", re.DOTALL)
BLOCKS = re.compile(r"</?(?:p|div|li|tr|br|summary|dt|dd|section|figcaption|h[1-4])\b[^>]*>")


def as_text(page: str) -> str:
    """The page is our own, so every < in it starts a tag."""
    lines: list[str] = []
    for at, part in enumerate(re.split(r"</?pre\b[^>]*>", UNSEEN.sub("", page))):
        if at % 2:
            lines += re.sub("<[^>]*>", "", part).removesuffix("\n").split("\n")
            continue
        for tag, block in zip(["", *BLOCKS.findall(part)], BLOCKS.split(part), strict=True):
            lines += [""] if tag.startswith("<h") else []
            cells = re.split(r"<(?:td|th|span)\b[^>]*>", block)
            texts = (" ".join(re.sub("<[^>]*>", "", each).split()) for each in cells)
            lines += filter(None, ["  ".join(filter(None, texts))])
    return html.unescape("\n".join(map(str.rstrip, lines)).strip()) + "\n"


def _as_comments(page: str) -> bytes:
    return "".join(f"# {line}".rstrip() + "\n" for line in as_text(page).splitlines()).encode()


def _as_tar(page: str) -> bytes:
    buffer, content = io.BytesIO(), page.encode()
    with tarfile.open(fileobj=buffer, mode="w") as archive:
        member = tarfile.TarInfo(REPORT_FILE)
        member.size = len(content)
        archive.addfile(member, io.BytesIO(content))
    return buffer.getvalue()


def _as_notebook(page: str) -> bytes:
    cell = {"cell_type": "raw", "metadata": {}, "source": as_text(page)}
    notebook = {"cells": [cell], "metadata": {}, "nbformat": 4, "nbformat_minor": 4}
    return json.dumps(notebook).encode()


# The best first: the whole page with its figures, and then its text.
FORMS: dict[tuple[str, ...], Callable[[str], bytes]] = {
    (".zip",): lambda page: make_zip({REPORT_FILE: page.encode()}),
    (".html", ".htm"): str.encode,
    (".tar.gz", ".tgz"): lambda page: gzip.compress(_as_tar(page), mtime=0),
    (".tar",): _as_tar,
    (".txt", ".md"): lambda page: as_text(page).encode(),
    (".py", ".toml"): _as_comments,
    (".ipynb",): _as_notebook,
}


def best_name(names: list[str]) -> str:
    """The name under which a report reads best; "" if it can go under none, as with a PDF's."""
    return next((name for kinds in FORMS for name in names if name.lower().endswith(kinds)), "")


def under_name(name: str, page: str) -> bytes:
    return next(form for kinds, form in FORMS.items() if name.lower().endswith(kinds))(page)
