"""A report in the form that a file's name promises, as Canvas names it after the student's own."""

import gzip
import io
import json
import re
import tarfile
from collections.abc import Callable
from html.parser import HTMLParser

from autograder.classroom.lms.route import REPORT_FILE
from autograder.files import make_zip

BLOCKS = {"p", "div", "li", "tr", "br", "pre", "summary", "dt", "dd", "section", "figcaption"}
HEADINGS = {"h1", "h2", "h3", "h4"}
UNSEEN = {"head", "nav", "style", "script", "svg"}


class _Text(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.lines = [""]
        self.inside: list[str] = []  # the open tags that change how text is read

    def handle_starttag(self, tag: str, attrs: object) -> None:
        if tag in UNSEEN or tag == "pre":
            self.inside.append(tag)
        if tag in BLOCKS | HEADINGS and self.lines[-1].strip():
            self.lines.append("")
        if tag in HEADINGS:
            self.lines.append("")
        elif tag in ("td", "th", "span") and self.lines[-1].strip():
            self.lines[-1] = self.lines[-1].rstrip() + "  "

    def handle_endtag(self, tag: str) -> None:
        if self.inside[-1:] == [tag]:
            self.inside.pop()
        if tag in BLOCKS | HEADINGS and self.lines[-1].strip():
            self.lines.append("")

    def handle_data(self, data: str) -> None:
        if self.inside == ["pre"]:
            self.lines[-1:] = (self.lines[-1] + data).split("\n")
        elif not self.inside:
            text = re.sub(r"\s+", " ", data)
            self.lines[-1] += text.lstrip() if self.lines[-1][-1:] in ("", " ") else text


def as_text(page: str) -> str:
    parser = _Text()
    parser.feed(page)
    parser.close()
    return "\n".join(line.rstrip() for line in parser.lines).strip() + "\n"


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
