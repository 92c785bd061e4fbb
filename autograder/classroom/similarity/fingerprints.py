"""What is kept of a work for comparing it with others: winnowed fingerprints."""

import re
from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from pathlib import PurePosixPath

from autograder.classroom.model.summaries import Fingerprints, Texts, WriteUps
from autograder.classroom.similarity.passages import Run, is_prose, runs_of_tokens, runs_of_words
from autograder.course.assignment import Assignment
from autograder.course.stubs import BEGIN, END
from autograder.course.student_files import written_handout
from autograder.errors import GraderFault
from autograder.files import short_digest
from autograder.submission.locating import KIT_FILES, Submission
from autograder.text import decode

CODE_WINDOW, PROSE_WINDOW = 4, 3
MAX_CHARACTERS = 40_000
OTHER_CODE = "other code"
MARKER = re.compile(rf"^[ \t]*(?:{BEGIN}|{END})\s*$", re.MULTILINE)


def fingerprints_of(assignment: Assignment, texts: Texts) -> Fingerprints:
    code, prose, outputs = texts.code, texts.prose, texts.outputs
    given_code, given_prose = _given_prints(assignment)
    return Fingerprints(
        code={n: _winnowed(runs_of_tokens(t), CODE_WINDOW, given_code) for n, t in code.items()},
        prose={n: _winnowed(_prose(t), PROSE_WINDOW, given_prose) for n, t in prose.items()},
        outputs={name: digest for name in outputs if (digest := _digest(outputs[name]))},
        marked=[name for name, text in code.items() if MARKER.search(text)],
    )


def own_texts(assignment: Assignment, submission: Submission, write_ups: WriteUps) -> Texts:
    outputs = {name: submission.content(name) or b"" for name in assignment.manifest.outputs}
    code, prose = own_sources(assignment, submission), own_prose(write_ups)
    return Texts(code=code, prose=prose, outputs=outputs)


def own_sources(assignment: Assignment, submission: Submission) -> dict[str, str]:
    """Each module that was asked for, and the student's helper modules as one."""
    files, modules = submission.files, assignment.manifest.modules
    paths = {name: path for name, path in submission.found.items() if name in modules}
    folders = {PurePosixPath(path).parent for path in paths.values()}
    helpers = [
        content
        for path, content in files.items()
        if path.endswith(".py")
        and path not in paths.values()
        and PurePosixPath(path).parent in folders
        and PurePosixPath(path).name not in (*assignment.provided_files, *KIT_FILES)
    ]
    sources = {name: files[path] for name, path in paths.items()}
    if helpers:
        sources[OTHER_CODE] = b"\n".join(helper[:MAX_CHARACTERS] for helper in helpers)
    return {name: decode(content[:MAX_CHARACTERS]) for name, content in sources.items()}


def own_prose(write_ups: WriteUps) -> dict[str, str]:
    """Each answer, and of each write-up what stands under no question's heading."""
    answers = {f"Q{id}": each.text for id, each in write_ups.answers.items() if each.text}
    rest = dict(write_ups.texts)
    for answer in answers.values():
        rest = {name: text.replace(answer, "", 1) for name, text in rest.items()}
    return answers | rest


@cache
def given_sources(assignment: Assignment) -> tuple[str, ...]:
    given = assignment.blanks | assignment.provided_files
    return tuple(decode(content) for name, content in given.items() if name.endswith(".py"))


@cache
def _given_prints(assignment: Assignment) -> tuple[set[int], set[int]]:
    """Those of the stubs and provided modules, and of the handout and all the templates."""
    texts = list(map(decode, assignment.blanks.values()))
    texts.append(" ".join(item.prompt for item in assignment.manifest.written))
    with suppress(GraderFault):  # a slip in the handout must not cost a mark
        texts.append(written_handout(assignment))
    code = (run for source in given_sources(assignment) for run in runs_of_tokens(source))
    return set(_hashes(code)), set(_hashes(run for text in texts for run in _prose(text)))


def _prose(text: str) -> Iterable[Run]:
    return filter(is_prose, runs_of_words(text))


def _hashes(runs: Iterable[Run]) -> list[int]:
    return [hash(run) >> 12 for run in runs]  # 52 bits, as in those that are stored


def _winnowed(runs: Iterable[Run], window: int, given: set[int]) -> tuple[int, ...]:
    """Winnowing (Schleimer, Wilkerson and Aiken, 2003): the least hash of each `window` runs."""
    hashes = _hashes(runs)
    least = {min(hashes[max(end - window, 0) : end]) for end in range(1, len(hashes) + 1)}
    return tuple(sorted(least - given))


def _digest(content: bytes) -> str:
    """The same for the same text, whatever its line ends and encoding."""
    content = content.translate(None, b" \t\r\n\0").lstrip(b"\xef\xbb\xbf\xff\xfe")
    return short_digest(content) if content else ""
