"""What is kept of a work for comparing it with others: winnowed fingerprints."""

import re
from contextlib import suppress
from functools import cache
from pathlib import PurePosixPath

from autograder.classroom.model.results import Fingerprints, Texts, WriteUps
from autograder.classroom.similarity.tokens import RUN_OF_TOKENS, is_prose, runs_of_words, tokens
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
        code={name: _own(_code_prints(text), given_code) for name, text in code.items()},
        prose={name: _own(_prose_prints(text), given_prose) for name, text in prose.items()},
        outputs={name: digest for name in outputs if (digest := _digest(outputs[name]))},
        marked=[name for name, text in code.items() if MARKER.search(text)],
    )


def own_fingerprints(
    assignment: Assignment, submission: Submission, write_ups: WriteUps
) -> Fingerprints:
    outputs = {name: submission.content(name) or b"" for name in assignment.manifest.outputs}
    code, prose = own_sources(assignment, submission), own_prose(write_ups)
    return fingerprints_of(assignment, Texts(code=code, prose=prose, outputs=outputs))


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
    return (
        {value for source in given_sources(assignment) for value in _code_prints(source, 1)},
        {value for text in texts for value in _prose_prints(text, 1)},
    )


def _code_prints(source: str, window: int = CODE_WINDOW) -> set[int]:
    codes = tuple(code for code, _ in tokens(source))
    starts = range(len(codes) - RUN_OF_TOKENS + 1)
    return _winnowed([codes[at : at + RUN_OF_TOKENS] for at in starts], window)


def _prose_prints(text: str, window: int = PROSE_WINDOW) -> set[int]:
    return _winnowed(list(filter(is_prose, runs_of_words(text))), window)


def _winnowed(runs: list[tuple[int, ...]], window: int) -> set[int]:
    """Winnowing (Schleimer, Wilkerson and Aiken, 2003): the least hash of each `window` runs."""
    hashes = [hash(run) >> 12 for run in runs]  # 52 bits, as in those that are stored
    return {min(hashes[max(end - window, 0) : end]) for end in range(1, len(hashes) + 1)}


def _own(prints: set[int], given: set[int]) -> tuple[int, ...]:
    return tuple(sorted(prints - given))


def _digest(content: bytes) -> str:
    """The same for the same text, whatever its line ends and encoding."""
    content = content.translate(None, b" \t\r\n\0").lstrip(b"\xef\xbb\xbf\xff\xfe")
    return short_digest(content) if content else ""
