"""Finding each written answer in what a student handed in, without ever dropping one."""

import fnmatch
import hashlib
import re
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from pathlib import PurePosixPath

from autograder.classroom.model.summaries import Final, Link, WriteUps, WrittenAnswer
from autograder.classroom.names import short_hash
from autograder.classroom.writeups.headings import UNKNOWN, split
from autograder.classroom.writeups.markdown import PICTURE, picture_in, shown_cells
from autograder.course.assignment import Assignment
from autograder.course.manifest import Written
from autograder.errors import GraderFault
from autograder.grading.answer_checks import right_final_answers
from autograder.submission.locating import Submission
from autograder.submission.naming import is_named, kind_of
from autograder.submission.notebooks import Cell, UnreadableNotebook, is_notebook, seal
from autograder.submission.reading import Files
from autograder.submission.unread import own_text
from autograder.text import decode, printable, shorten

TEXT_KINDS = {".txt", ".md", ".text", ".rst", ""}
# Any other kind is saved as .txt, so that a browser runs nothing that a student wrote.
INERT_KINDS = {
    *(".pdf", ".doc", ".docx", ".odt", ".rtf", ".pages", ".xlsx", ".ods", ".pptx", ".ipynb"),
    *(".png", ".jpg", ".jpeg", ".gif", ".heic", ".webp", ".zip"),
}
NEVER_PROSE = {".py", ".pyc", ".toml", ".json", ".npy", ".npz", ".pkl"}
MAX_SPLIT_BYTES, MAX_SHOWN, MAX_TEXTS = 200_000, 8_000, 10
# In the kit's notebook, a question's text and its cell.
ASKS = re.compile(
    r"\s*(?:%%written +|\*\*Written )(?P<id>[\w.]*\w)(?:\*\*)?(?:<span.*?</span>)?(?: \(.*?\))?\.?"
)
PICTURE_NAME = re.compile(r"(?<=\[picture )\w+")


@dataclass(eq=False)
class Handed:
    """A file that may hold answers."""

    path: str
    problem: int | None  # where its name says so
    link: Link | None = None  # unless its text says it all
    text: str = ""
    sections: dict[str, str] = field(default_factory=dict)  # as `split` gives them
    unread: set[str] = field(default_factory=set)  # the questions that the rest of it may answer

    @property
    def has_stray_text(self) -> bool:
        return bool(self.sections.get("") or self.sections.get(UNKNOWN))

    def is_for(self, item: Written) -> bool:
        return self.problem in (None, item.problem) or bool(self.sections.get(item.id))

    def may_hide(self, item: Written) -> bool:
        """Whether its text may answer the question outside that question's own section."""
        mention = re.compile(rf"(?<![\w.])q?{re.escape(item.id)}(?!\.?\d|\w)", re.IGNORECASE)
        texts = list(filter(None, self.sections.values()))
        lacks_heading = self.is_for(item) and item.id not in self.sections
        return any(self.has_stray_text or lacks_heading or mention.search(text) for text in texts)


def read_write_ups(assignment: Assignment, submission: Submission) -> tuple[WriteUps, Files]:
    """The answers, and the files that they link to."""
    if not assignment.manifest.written:
        return WriteUps(), {}
    reader = WriteUpReader(assignment, submission)
    answers = {item.id: reader.answer(item) for item in assignment.manifest.written}
    whole = {name for answer in answers.values() for name in answer.whole}
    texts = {each.path: _shown(each.text) for each in reader.handed if each.path in whole}
    linked = {link.file for answer in answers.values() for link in answer.links}
    return WriteUps(answers=answers, texts=texts), {file: reader.kept[file] for file in linked}


class WriteUpReader:
    def __init__(self, assignment: Assignment, submission: Submission) -> None:
        self.assignment, self.submission = assignment, submission
        self.manifest = assignment.manifest
        self.right = right_final_answers(submission.answers, assignment)
        self.prompts = {
            line
            for template in self.manifest.write_ups.values()
            for line in assignment.blanks[template].decode().split("\n")
            if line.startswith((">", "# "))
        }
        self.kept: Files = {}
        self.pasted: dict[str, Link] = {}  # by the name that stands for it in the text
        self.made: dict[str, str] = {}  # the path of each file that the scripts make
        self.handed: list[Handed] = []
        named = {path: n for n, paths in submission.write_ups.items() for path in paths}
        for path in dict.fromkeys([*named, *_other_documents(assignment, submission)]):
            if name := next((each for each in self.manifest.makes if is_named(path, each)), ""):
                self.made.setdefault(name, path)
            else:
                self.handed.append(self._read(path, named.get(path)))

    def answer(self, item: Written) -> WrittenAnswer:
        sections = [text for each in self.handed if (text := each.sections.get(item.id))]
        finals = {
            key: Final(typed=printable(each.typed), reading=each.shown, is_right=key in self.right)
            for key, each in self.submission.answers.items()
            if self.manifest.answers[key].written == item.id
        }
        mine = [each for each in self.handed if each.is_for(item)]
        if not sections and not any(each.problem and not each.text for each in mine):
            mine += [e for e in self.handed if e not in mine and (e.may_hide(item) or not e.text)]
        whole = [
            each
            for each in mine
            if any(each.sections.values()) and (not sections or self._is_doubtful(each, item))
        ]
        may_be_elsewhere = any(each.may_hide(item) or item.id in each.unread for each in mine)
        is_blank = not (sections or finals or may_be_elsewhere)
        texts = sections or [each.text for each in whole if each.may_hide(item)]
        # A prompt that staff have reworded since passes for the student's, but changes no answer.
        said = " ".join(_unquoted(text) or text for text in texts)
        return WrittenAnswer(
            text=_shown("\n\n".join(sections)),
            whole=[each.path for each in whole],
            links=self._links(item, mine, said, has_section=bool(sections)),
            version=short_hash(" ".join(said.split()), 6),
            finals=finals,
            is_blank=is_blank,
        )

    def _links(self, item: Written, mine: list[Handed], said: str, has_section: bool) -> list[Link]:
        """The student's own documents come first, and of those the ones named for this problem."""
        names = dict.fromkeys(PICTURE_NAME.findall(said))
        links = [self.pasted[name] for name in names if name in self.pasted]
        unread = [each for each in mine if item.id in each.unread]
        # A notebook changes with its code, so it is the answer only where nothing else can be.
        is_last_resort = not said and all(is_notebook(each.path) for each in unread)
        for each in sorted(self.handed, key=lambda each: each.problem != item.problem):
            if link := each.link:
                is_figure = has_section and b"Software\0Matplotlib" in self.kept[link.file][:200]
                role = "beside" if is_figure or each.text else "own"
                says_all = bool(each.text) and len(said) <= MAX_SHOWN
                if each not in mine or says_all or is_notebook(link.file):
                    role = "own" if is_last_resort and each in unread else "other"
                links.append(link.model_copy(update={"role": role}))
        for name in (name for pattern in item.shows for name in fnmatch.filter(self.made, pattern)):
            link = self._keep(name, self.submission.files[self.made[name]])
            links.append(link.model_copy(update={"role": "beside"}))
        return sorted(links, key=lambda link: (link.role != "own", not is_notebook(link.file)))

    def _is_doubtful(self, each: Handed, item: Written) -> bool:
        """Whether some of an answer that has a section may stand outside it."""
        others = (other.id for other in self.manifest.written if other.problem == item.problem)
        is_whole = all(name in each.sections for name in others)
        only_quotes = item.id in each.sections and not _unquoted(each.sections[item.id])
        return each.has_stray_text or not is_whole or (only_quotes and bool(each.problem))

    def _read(self, path: str, problem: int | None) -> Handed:
        content, written = self.submission.files[path], self.manifest.written
        handed = Handed(printable(path), problem, unread={item.id for item in written})
        if is_notebook(path):
            handed.link = self._keep(path, content, ".ipynb")
            with suppress(UnreadableNotebook):
                self._read_notebook(handed, content)
            return handed
        has_room = sum(bool(each.text) for each in self.handed) < MAX_TEXTS
        if kind_of(path) in TEXT_KINDS and has_room and not content.startswith(b"%PDF"):
            # Latin-1 keeps every byte as it is, whatever the text's own encoding.
            bare = self._without_pictures(content.decode("latin-1")).encode("latin-1")
            text = decode(bare) if len(bare) <= MAX_SPLIT_BYTES else ""
            lines = [line for line in text.split("\n") if line.rstrip() not in self.prompts]
            own = [item for item in written if item.problem == problem]
            handed.sections, handed.text = split(lines, written, own), "\n".join(lines).strip()
        if not 0 < len(handed.text) <= MAX_SHOWN:
            handed.link = self._keep(path, content)
        if handed.text:
            handed.unread.clear()
        return handed

    def _read_notebook(self, handed: Handed, content: bytes) -> None:
        """Its `%%written` cells are in the write-ups already. This adds the student's Markdown."""
        cells, written = shown_cells(handed.path, content), self.manifest.written
        own, question = own_text(list(cells)), ""
        ids, under = {item.id for item in written}, dict[str, list[str]]({"": []})
        if is_kits := any(cell.first_line.startswith("%%written") for cell in cells):
            handed.unread, under = set(), under | {id: [] for id in ids}
        for cell, text in cells.items():
            asked, is_text = ASKS.match(cell.source), cell.kind != "code"
            # An earlier kit has no seals, and an editor may drop the IDs.
            is_doubted = is_text and (asked or not cell.id.startswith("cell-"))
            is_own = cell in own or (is_doubted and (not is_kits or self._is_typed_in(cell)))
            if asked or cell.first_line.startswith("%") or (is_text and not is_own):
                question = asked["id"] if asked and asked["id"] in ids else ""
            if is_own and not cell.first_line.startswith("%%written"):
                bare = self._without_pictures(text[asked.end() if asked else 0 :])
                under.setdefault(question, []).append(bare[:MAX_SPLIT_BYTES])
            elif (question or is_text) and self._is_typed_in(cell):
                handed.unread |= {question} if question else ids  # or staff reworded the handout
        texts = {id: "\n\n".join(parts).strip() for id, parts in sorted(under.items())}
        handed.sections = split(texts[""].split("\n"), written, [])
        for id in texts.keys() - {""}:
            handed.sections[id] = f"{handed.sections.get(id, '')}\n\n{texts[id]}".strip()
        titled = (f"## {id}\n{text}" if id else text for id, text in texts.items() if text)
        handed.text = "\n\n".join(titled)

    def _is_typed_in(self, cell: Cell) -> bool:
        """Whether it ends as nothing in the kit does. "No." alone is too short to tell."""
        text = cell.body if cell.first_line.startswith("%%written") else cell.source
        *above, last = map(_squeezed, text.strip("` \n").encode().split(b"\n"))
        last = b"".join(above)[-20:] + last if len(last) < 5 else last
        if not last or cell.id.endswith(seal(cell.source)):
            return False
        return len(last) < 5 or not any(last in each for each in _kit_texts(self.assignment))

    def _without_pictures(self, text: str) -> str:
        def keep(match: re.Match[str]) -> str:
            link = self._keep("A pasted picture", picture_in(match), ".png")
            self.pasted[name := link.file[:6]] = link
            return f"[picture {name}{f': {match[1]}' if match[1] else ''}]"

        return PICTURE.sub(keep, text)

    def _keep(self, path: str, content: bytes, kind: str = "") -> Link:
        kind = ".pdf" if content.startswith(b"%PDF") else kind or kind_of(path)
        file = hashlib.sha256(content).hexdigest()[:20] + (kind if kind in INERT_KINDS else ".txt")
        self.kept[file] = content
        return Link(name=printable(path), file=file)


def _shown(text: str) -> str:
    return printable(shorten(text, MAX_SHOWN))


def _unquoted(text: str) -> str:
    """Less the quoted lines at its start. A student's own may say "> 0.5 of them"."""
    return re.sub(r"\A\s*(?:> (?![\d$]).*\n?)*+", "", text).strip()


def _squeezed(content: bytes) -> bytes:
    """Less its spaces, and the backslashes that a notebook's JSON adds."""
    return content.translate(None, b" \t\r\n\\")


def _other_documents(assignment: Assignment, submission: Submission) -> list[str]:
    """Whatever else may hold an answer: answers.pdf, notes.txt, a photograph of a page."""
    claimed = {*submission.found.values()}.union(*submission.ambiguous.values())
    given = {"handout.md", "handout.html", *assignment.data.files, *assignment.manifest.outputs}
    blanks = [_squeezed(blank) for blank in assignment.blanks.values()]
    names = {PurePosixPath(path).name for path in submission.files}
    if {"README.md", "Makefile"} <= names:  # a whole kit was handed in
        blanks += _kit_texts(assignment)
    return [
        path
        for path, content in submission.files.items()
        if path not in claimed
        and PurePosixPath(path).name not in given
        and (kind_of(path) not in NEVER_PROSE or is_notebook(path))
        and not (path.endswith(".svg") and PurePosixPath(path).parent.name == "figures")
        and content.strip()
        and (len(content) > MAX_SPLIT_BYTES or _squeezed(content) not in blanks)
    ]


@cache
def _kit_texts(assignment: Assignment) -> list[bytes]:
    from autograder.release.kit_files import kit_files  # slow to import, and seldom needed

    try:
        return [_squeezed(content) for content in kit_files(assignment).values()]
    except GraderFault:  # this course cannot make a kit
        return []
