"""What a kit must not hold, as passages of an assignment's hidden files."""

import ast
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from autograder.course.assignment import Assignment
from autograder.course.parameters import KEY
from autograder.course.stubs import BEGIN, END
from autograder.course.student_files import public_checks
from autograder.feedback.kit_hints import mistakes_for_kits
from autograder.text import decode

SHORTEST = 5  # words; fewer could stand anywhere by chance


@dataclass(frozen=True)
class Secret:
    label: str
    words: tuple[str, ...]
    run: int  # this many of its words in a row are a leak
    is_for_kits: bool = False  # whether a kit may hold it, in its file of hints alone


def words_of(text: str) -> tuple[str, ...]:
    """Layout, case and punctuation fall away, so that quoting or commenting out hides nothing."""
    return tuple(re.findall(r"\w+", re.sub(r"\\[nrt]", " ", text).casefold()))


def secrets_of(assignment: Assignment) -> list[Secret]:
    found = [*_reference(assignment), *_other_solutions(assignment), *_hidden_checks(assignment)]
    found += _key(assignment)
    for_kits = {mistake.hint for mistake in mistakes_for_kits(assignment)}
    for mistake in assignment.solution.mistakes:
        hint = _secret(f"the hint for the mistake {mistake.name}", mistake.hint, 20)
        found.append(replace(hint, is_for_kits=mistake.hint in for_kits))
    for question, marking in assignment.solution.rubric.questions.items():
        found.append(_secret(f"the model answer to {question}", marking.model_answer, 16))
        for item in marking.criteria:
            found.append(_secret(f"the rubric of {question}", item.text, 16))
            found.append(_secret(f"a note to markers of {question}", item.note, 16))
    return [secret for secret in found if len(secret.words) >= SHORTEST]


def hidden_check_files(assignment: Assignment) -> list[Path]:
    return [path for path in _files(assignment.checks) if path not in public_checks(assignment)]


def _secret(label: str, text: str, run: int) -> Secret:
    words = words_of(text)
    return Secret(label, words, min(run, len(words)))


def _code(label: str, source: str, least: int, most: int) -> Iterator[Secret]:
    """Half of the code, within these bounds, with its comments or without them."""
    for text in dict.fromkeys([source, _uncommented(source)]):
        yield _secret(label, text, min(most, max(least, len(words_of(text)) // 2)))


def _uncommented(source: str) -> str:
    return re.sub(r"(^|\s)# .*", "", source)


def _reference(assignment: Assignment) -> Iterator[Secret]:
    for file, source in assignment.solution.marked_sources.items():
        for block in re.finditer(f"{BEGIN}(.*?){END}", source, re.DOTALL):
            line = source.count("\n", 0, block.start()) + 1
            label = f"the reference code at {file}, line {line}"
            yield from _code(label, block[1], 12, 24)
            # A very short block is told by what it follows: the docstring, or the signature.
            before, code = source[: block.start()], words_of(_uncommented(block[1]))
            if 0 < len(code) < SHORTEST:
                for lead in (before, re.sub(r'(?s)""".*?"""', "", before)):
                    words = words_of(lead)[-SHORTEST:] + code
                    yield Secret(label, words, len(words))


def _key(assignment: Assignment) -> Iterator[Secret]:
    """What works the answers out, in any edition."""
    if assignment.has_parameters and (path := assignment.source / KEY).exists():
        for name, source in _definitions(path):
            yield from _code(f"{name} of {KEY}", source, 20, 40)


def _other_solutions(assignment: Assignment) -> Iterator[Secret]:
    """Their graded functions only: the rest may be the stub's."""
    for path in _files(assignment.source / "correct"):
        if path.suffix == ".py":
            for name, source in _definitions(path):
                if name in assignment.manifest.module_of:
                    place = path.relative_to(assignment.source).as_posix()
                    yield from _code(f"the solution {name} in {place}", source, 20, 40)


def _hidden_checks(assignment: Assignment) -> Iterator[Secret]:
    """The runs are long, as a hidden check is often its public twin with other inputs."""
    for path in hidden_check_files(assignment):
        label = f"the hidden {path.relative_to(assignment.source).as_posix()}"
        yield _secret(label, decode(path.read_bytes()), 200)
        if path.suffix == ".py":
            for name, source in _definitions(path, whole=True):
                yield from _code(f"{name} of {label}", source, 50, 80)


def _definitions(path: Path, whole: bool = False) -> Iterator[tuple[str, str]]:
    """Each function's name, and its text: whole, or from after its docstring."""
    source = decode(path.read_bytes())
    lines = source.split("\n")
    for node in ast.parse(source, path).body:
        if isinstance(node, ast.FunctionDef | ast.ClassDef):
            body = node.body[ast.get_docstring(node) is not None :]
            if whole or body:
                first = node.lineno if whole else body[0].lineno
                yield node.name, "\n".join(lines[first - 1 : node.end_lineno])


def _files(folder: Path) -> list[Path]:
    paths = (path for path in sorted(folder.rglob("*")) if path.is_file())
    return [p for p in paths if not re.search(r"/(\.|__pycache__)", f"/{p.relative_to(folder)}")]
