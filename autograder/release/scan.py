"""Looking for hidden material in a kit. What cannot be read as text counts as a leak."""

import html
import io
import re
import zipfile
from collections.abc import Iterator, Mapping
from pathlib import PurePosixPath

from autograder.answers.entries import read_entries
from autograder.course.assignment import Assignment
from autograder.course.manifest import ANSWERS_FILE
from autograder.course.parameters import KEY
from autograder.course.solution import MISTAKES, RUBRIC
from autograder.course.stubs import BEGIN
from autograder.feedback.kit_hints import HINTS_FILE
from autograder.release.hidden import SHORTEST, Secret, hidden_check_files, secrets_of, words_of
from autograder.text import decode

MAX_NESTING = 4
NUMBER = re.compile(r"(?<![\w.])\d*\.\d+(?:e[+-]?\d+)?", re.IGNORECASE)


def find_leaks(assignment: Assignment, files: Mapping[str, bytes]) -> list[str]:
    scanner = _Scanner(assignment)
    found = (leak for name in sorted(files) for leak in scanner.leaks(name, files[name]))
    return list(dict.fromkeys(found))


class _Scanner:
    def __init__(self, assignment: Assignment) -> None:
        self.secrets = secrets_of(assignment)
        self.hints_file = f".grader/solutions/{assignment.name}/{HINTS_FILE}"
        self.names = {RUBRIC, MISTAKES, *([KEY] if assignment.has_parameters else [])}
        self.names |= {p.name for p in hidden_check_files(assignment) if p.match("test_*.py")}
        entries = read_entries(decode(assignment.solution.files.get(ANSWERS_FILE, b"")))
        self.answers = {key: entries[key][0].text for key in entries}
        self.data = set(assignment.data.files.values())
        # A question may ask for one of its own numbers back, as for a prior.
        self.given = set(map(float, NUMBER.findall(repr(assignment.parameters.given))))
        self.seen: set[bytes] = set()

    def leaks(self, name: str, content: bytes, depth: int = 0) -> Iterator[str]:
        path = PurePosixPath(name)
        if path.name in self.names:
            yield f"{name} has the name of a hidden file"
        if content in self.seen:
            return
        self.seen.add(content)
        if zipfile.is_zipfile(io.BytesIO(content)) and depth < MAX_NESTING:
            with zipfile.ZipFile(io.BytesIO(content)) as archive:
                for entry in archive.infolist():
                    yield from self.leaks(
                        f"{name}/{entry.filename}", archive.read(entry), depth + 1
                    )
        elif content.startswith(b"\x89PNG"):
            yield from self.in_text(name, content.decode("latin-1"), is_numbers=True)
        elif content.strip() and (not (text := decode(content)) or "\0" in text):
            yield f"{name} is bytecode or another binary file, which could hold anything"
        else:
            is_numbers = content in self.data or path.suffix == ".svg"
            yield from self.in_text(name, decode(content), is_numbers)

    def in_text(self, name: str, text: str, is_numbers: bool) -> Iterator[str]:
        """Among the many numbers of a data file or a drawing, one may equal an answer by chance."""
        text = html.unescape(text)
        if re.search(rf"^\s*{BEGIN}\s*$", text, re.MULTILINE):
            yield f"{name} holds a block marked {BEGIN!r}"
        words = words_of(text)
        phrases, joined = set(_phrases(words)), f" {' '.join(words)} "
        for secret in self.secrets:
            if secret.is_for_kits and name == self.hints_file:
                continue
            if quoted := _shared_run(secret, phrases, joined):
                yield f"{name} holds {secret.label}: “{' '.join(quoted[:10])} …”"
        numbers = set() if is_numbers else set(map(float, NUMBER.findall(text))) - self.given
        for key, value in self.answers.items():
            pair = rf"""\b{re.escape(key)}["' \t]*[=:]["' \t]*{re.escape(value)}(?!\w)"""
            is_keyed = key in joined and re.search(pair, text, re.IGNORECASE)
            forms = rounded_forms(value)
            if name == self.hints_file:  # among its many values, a short one may fit by chance
                forms = [each for each in forms if each == value or len(each) > len("0.1234")]
            shown = [each for each in forms if is_telling(each) and abs(float(each)) in numbers]
            if is_keyed or shown:
                yield f"{name} holds the answer to {key}, {[*shown, value][0]}"


def rounded_forms(value: str) -> list[str]:
    """A key that is worked out has more figures than anyone would quote."""
    counts = range(3, 10) if is_telling(value) else ()
    return [value, *(f"{float(value):.{count}g}" for count in counts)]


def _phrases(words: tuple[str, ...]) -> Iterator[tuple[str, ...]]:
    return zip(*(words[start:] for start in range(SHORTEST)), strict=False)


def _shared_run(secret: Secret, phrases: set[tuple[str, ...]], joined: str) -> tuple[str, ...]:
    """The set of short phrases rules out nearly every place, before the slow search of the text."""
    streak = 0
    for end, phrase in enumerate(_phrases(secret.words), start=SHORTEST):
        streak = streak + 1 if phrase in phrases else 0
        if streak + SHORTEST > secret.run:
            run = secret.words[end - secret.run : end]
            if f" {' '.join(run)} " in joined:
                return run
    return ()


def is_telling(value: str) -> bool:
    """0.00824 or 33.33 gives an answer away by itself; 0.125 or 16 could be anything."""
    if not NUMBER.fullmatch(value := value.lstrip("-")):
        return False
    digits = re.sub(r"[eE].*|\.", "", value).strip("0")
    return len(digits) >= 4 or (len(digits) == 3 and float(value) < 0.01)
