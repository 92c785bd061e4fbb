"""Looking for hidden material in a kit. What cannot be read as text counts as a leak."""

import ast
import html
import io
import re
import zipfile
from collections.abc import Iterator, Mapping
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from autograder.answers.entries import read_entries
from autograder.course.assignment import Assignment
from autograder.course.layout import MISTAKES, RUBRIC
from autograder.course.manifest import ANSWERS_FILE
from autograder.course.parameters import KEY
from autograder.course.stubs import BEGIN, END
from autograder.course.student_files import public_checks
from autograder.feedback.kit_hints import HINTS_FILE, mistakes_for_kits
from autograder.loading.functions import with_methods
from autograder.release.kit_files import read_tree
from autograder.text import decode

MAX_NESTING = 4
SHORTEST = 5  # words; fewer could stand anywhere by chance
NUMBER = re.compile(r"(?<![\w.])\d*\.\d+(?:e[+-]?\d+)?", re.IGNORECASE)
COMMENT = re.compile(r"(^|\s)# .*")

Words = tuple[str, ...]


class Secret(NamedTuple):
    """Half of its words in a row are a leak, within these bounds."""

    label: str
    text: str
    least: int
    most: int


def find_leaks(assignment: Assignment, files: Mapping[str, bytes]) -> list[str]:
    hidden_checks = read_tree(assignment.checks)
    for path in public_checks(assignment):
        hidden_checks.pop(path.name, None)
    names = {RUBRIC, MISTAKES, *([KEY] if assignment.has_parameters else [])}
    names |= {path.name for path in map(Path, hidden_checks) if path.match("test_*.py")}
    passages = {
        (secret, words): min(len(words), secret.most, max(secret.least, len(words) // 2))
        for secret in _secrets(assignment, hidden_checks)
        for words in map(_words, (secret.text, COMMENT.sub("", secret.text)))
        if len(words) >= SHORTEST
    }
    hints_file = f".grader/solutions/{assignment.name}/{HINTS_FILE}"
    allowed = {(hints_file, mistake.hint) for mistake in mistakes_for_kits(assignment)}
    leaks, seen = [], set()
    for name, content in _unpacked(files):
        if PurePosixPath(name).name in names:
            leaks.append(f"{name} has the name of a hidden file")
        if content in seen or not content.strip():
            continue
        seen.add(content)
        is_png = content.startswith(b"\x89PNG")
        text = html.unescape(content.decode("latin-1") if is_png else decode(content))
        if not is_png and (not text or "\0" in text):
            leaks.append(f"{name} is bytecode or another binary file, which could hold anything")
            continue
        if re.search(rf"^\s*{BEGIN}\s*$", text, re.MULTILINE):
            leaks.append(f"{name} holds a block marked {BEGIN!r}")
        phrases, joined = set(_phrases(own := _words(text))), f" {' '.join(own)} "
        for (secret, words), run in passages.items():
            quoted = _shared_run(words, run, phrases, joined)
            if quoted and (name, secret.text) not in allowed:
                leaks.append(f"{name} holds {secret.label}: “{' '.join(quoted[:10])} …”")
        # Among the many numbers of a data file or a drawing, one may equal an answer by chance.
        is_numbers = is_png or name.endswith(".svg") or content in assignment.data.files.values()
        for answer in _answers_in(assignment, text, is_numbers, name == hints_file):
            leaks.append(f"{name} holds the answer to {answer}")
    return list(dict.fromkeys(leaks))


def _unpacked(files: Mapping[str, bytes], depth: int = 0) -> Iterator[tuple[str, bytes]]:
    for name, content in sorted(files.items()):
        if zipfile.is_zipfile(io.BytesIO(content)) and depth < MAX_NESTING:
            yield name, b""
            with zipfile.ZipFile(io.BytesIO(content)) as archive:
                inner = {f"{name}/{e.filename}": archive.read(e) for e in archive.infolist()}
            yield from _unpacked(inner, depth + 1)
        else:
            yield name, content


def _secrets(assignment: Assignment, hidden_checks: dict[str, bytes]) -> Iterator[Secret]:
    solution = assignment.solution
    for file, source in solution.marked_sources.items():
        for block in re.finditer(f"{BEGIN}(.*?){END}", source, re.DOTALL):
            before, code = source[: block.start()], _words(COMMENT.sub("", block[1]))
            line = before.count("\n") + 1
            yield Secret(label := f"the reference code at {file}, line {line}", block[1], 12, 24)
            # A very short block is told by what it follows: the docstring, or the signature.
            if 0 < len(code) < SHORTEST:
                for lead in (before, re.sub(r'(?s)""".*?"""', "", before)):
                    yield Secret(label, " ".join(_words(lead)[-SHORTEST:] + code), 12, 24)
    for file, content in read_tree(assignment.source / "correct").items():
        for name, _, body in _definitions(file, content):
            if name in assignment.manifest.module_of:  # the rest may be the stub's
                yield Secret(f"the solution {name} in correct/{file}", body, 20, 40)
    # These runs are long, as a hidden check is often its public twin with other inputs.
    for file, content in hidden_checks.items():
        yield Secret(label := f"the hidden checks/{file}", decode(content), 200, 200)
        for name, whole, _ in _definitions(file, content):
            yield Secret(f"{name} of {label}", whole, 50, 80)
    if assignment.has_parameters and (key := assignment.source / KEY).exists():
        for name, _, body in _definitions(KEY, key.read_bytes()):
            yield Secret(f"{name} of {KEY}", body, 20, 40)
    for mistake in solution.mistakes:
        yield Secret(f"the hint for the mistake {mistake.name}", mistake.hint, 20, 20)
    for question, marking in solution.rubric.questions.items():
        yield Secret(f"the model answer to {question}", marking.model_answer, 16, 16)
        for item in marking.criteria:
            yield Secret(f"the rubric of {question}", item.text, 16, 16)
            yield Secret(f"a note to markers of {question}", item.note, 16, 16)


def _definitions(file: str, content: bytes) -> Iterator[tuple[str, str, str]]:
    """Each function's name and its text: whole, and from after its docstring."""
    lines = (source := decode(content)).split("\n")
    for node in with_methods(ast.parse(source, file).body) if file.endswith(".py") else ():
        if isinstance(node, ast.FunctionDef | ast.ClassDef):
            body = node.body[ast.get_docstring(node) is not None :]
            own = lines[body[0].lineno - 1 : node.end_lineno] if body else []
            yield node.name, "\n".join(lines[node.lineno - 1 : node.end_lineno]), "\n".join(own)


def _words(text: str) -> Words:
    """Layout, case and punctuation fall away, so that quoting or commenting out hides nothing."""
    return tuple(re.findall(r"\w+", re.sub(r"\\[nrt]", " ", text).casefold()))


def _phrases(words: Words) -> Iterator[Words]:
    return zip(*(words[start:] for start in range(SHORTEST)), strict=False)


def _shared_run(words: Words, run: int, phrases: set[Words], joined: str) -> Words:
    """The set of short phrases rules out nearly every place, before the slow search of the text."""
    streak = 0
    for end, phrase in enumerate(_phrases(words), start=SHORTEST):
        streak = streak + 1 if phrase in phrases else 0
        if streak + SHORTEST > run and f" {' '.join(words[end - run : end])} " in joined:
            return words[end - run : end]
    return ()


def _answers_in(
    assignment: Assignment, text: str, is_numbers: bool, is_hints: bool
) -> Iterator[str]:
    numbers = set() if is_numbers else set(map(float, NUMBER.findall(text)))
    # A question may ask for one of its own numbers back, as for a prior.
    numbers -= set(map(float, NUMBER.findall(repr(assignment.parameters.given))))
    entries = read_entries(decode(assignment.solution.files.get(ANSWERS_FILE, b"")))
    for key, value in ((key, entries[key][0].text) for key in entries):
        pair = rf"""\b{re.escape(key)}["' \t]*[=:]["' \t]*{re.escape(value)}(?!\w)"""
        forms = rounded_forms(value)
        if is_hints:  # among its many values, a short one may fit by chance
            forms = [each for each in forms if each == value or len(each) > len("0.1234")]
        shown = [each for each in forms if is_telling(each) and abs(float(each)) in numbers]
        if shown or (key in text.casefold() and re.search(pair, text, re.IGNORECASE)):
            yield f"{key}, {[*shown, value][0]}"


def rounded_forms(value: str) -> list[str]:
    """A key that is worked out has more figures than anyone would quote."""
    counts = range(3, 10) if is_telling(value) else ()
    return [value, *(f"{float(value):.{count}g}" for count in counts)]


def is_telling(value: str) -> bool:
    """0.00824 or 33.33 gives an answer away by itself; 0.125 or 16 could be anything."""
    if not NUMBER.fullmatch(value := value.lstrip("-")):
        return False
    digits = re.sub(r"[eE].*|\.", "", value).strip("0")
    return len(digits) >= 4 or (len(digits) == 3 and float(value) < 0.01)
