"""Previews of the files that answers link to: made on first use, apart from the site, and kept."""

import base64
import contextlib
import re
import subprocess
import sys
import threading
from collections import defaultdict
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated, Literal, NamedTuple

from pydantic import BaseModel, Field, ValidationError

from autograder.classroom.model.summaries import Link
from autograder.classroom.writeups import convert
from autograder.classroom.writeups.headings import find_heading
from autograder.course.manifest import Written
from autograder.files import short_digest, write_atomically
from autograder.submission.naming import kind_of
from autograder.text import printable

FOLDER = ".previews-3"  # a cache, whose name changes with its format
LOOK = re.compile(r"<</?\w+>>")  # as a bold heading has
VIEWS = ".views.json"
WAIT_SECONDS = 6 * convert.SECONDS  # by the clock, which also runs while the machine is busy
UNREADABLE = "This file is damaged, has a password, or takes too much time or memory to read."


class Block(BaseModel):
    """Text, a picture, or a page with both."""

    text: str = ""
    jpeg: str = ""  # from the converter in base64; once kept, the name of its file
    size: tuple[int, int] = (0, 0)
    tops: list[Annotated[float, Field(ge=0, le=1)]] = []  # how far down the page each line is


class Preview(BaseModel):
    blocks: list[Block] = []
    is_cut: bool = False
    problem: str = ""


class View(BaseModel):
    """How markers have chosen to see a document."""

    starts: dict[str, int] = {}  # the block at which an answer starts, by its question's ID
    turns: dict[int, int] = {}  # quarter turns to the right, by block


class Views(BaseModel):
    format_version: Literal[1] = 1
    files: dict[str, View] = {}


class Opened(NamedTuple):
    """A preview, and the place in it of one question's heading."""

    link: Link
    preview: Preview
    view: View
    block: int | None = None
    line: int | None = None  # of the heading, if that was found


class Previews:
    def __init__(self, attachments: Path) -> None:
        self.attachments, self.folder = attachments, attachments.parent / FOLDER
        self.locks: defaultdict[str, threading.Lock] = defaultdict(threading.Lock)
        self.background = ThreadPoolExecutor(1)  # for files that will soon be wanted
        self.views = Views()
        with contextlib.suppress(OSError, ValidationError):
            self.views = Views.model_validate_json((attachments.parent / VIEWS).read_bytes())

    def open(self, link: Link, written: list[Written], item: Written) -> Opened:
        preview, view = self.of(link), self.views.files.get(link.file, View())
        if item.id in view.starts:
            return Opened(link, preview, view, view.starts[item.id])
        blocks = [block.text.split("\n") for block in preview.blocks]
        places = [(at, line) for at, lines in enumerate(blocks) for line in range(len(lines))]
        found = find_heading([LOOK.sub("", blocks[at][line]) for at, line in places], written, item)
        if found is not None:
            return Opened(link, preview, view, *places[found])
        # In a scan, an answer starts no sooner than the one before it.
        earlier = [view.starts[e.id] for e in written[: written.index(item)] if e.id in view.starts]
        return Opened(link, preview, view, earlier[-1] if earlier else None)

    @contextlib.contextmanager
    def changing_view(self, file: str) -> Iterator[View]:
        with self.locks[VIEWS]:
            yield self.views.files.setdefault(file, View())
            write_atomically(self.folder.parent / VIEWS, self.views.model_dump_json())

    def of(self, link: Link) -> Preview:
        # A kind of picture that is kept as .txt still goes by the name that the student gave it.
        given, suffix = kind_of(link.name), kind_of(link.file)
        suffix = given if suffix == convert.TEXT and given in convert.PHOTOS else suffix
        if suffix not in convert.READABLE:
            return Preview(problem=f"A {suffix} file cannot be shown here.")
        if suffix in convert.HEIC and not find_spec("pillow_heif"):
            return Preview(problem="To show HEIC here, install this package's [heic] extra.")
        kept = self.folder / f"{link.file}.json"
        with self.locks[link.file]:
            with contextlib.suppress(OSError, ValidationError):
                return Preview.model_validate_json(kept.read_bytes())
            try:
                write_atomically(kept, (preview := self._make(link, suffix)).model_dump_json())
            except (OSError, subprocess.TimeoutExpired) as error:
                return Preview(problem=f"This file could not be shown just now ({error}).")
            return preview

    def _make(self, link: Link, suffix: str) -> Preview:
        done = subprocess.run(
            [sys.executable, "-P", "-B", "-m", convert.__name__, suffix],
            input=(self.attachments / link.file).read_bytes(),
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            timeout=WAIT_SECONDS,
            start_new_session=True,  # or Ctrl-C would pass for a damaged file
            creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),  # on Windows
        )
        try:
            preview = Preview.model_validate_json(done.stdout)
            pictures = [base64.b64decode(block.jpeg) for block in preview.blocks]
        except ValueError:
            return Preview(problem=UNREADABLE)
        if not preview.blocks:
            return Preview(problem="Nothing in this file could be read.")
        for block, picture in zip(preview.blocks, pictures, strict=True):
            block.text, block.jpeg = printable(block.text), ""
            if picture:
                block.jpeg = f"{short_digest(picture)}.jpg"
                write_atomically(self.folder / block.jpeg, picture)
        return preview
