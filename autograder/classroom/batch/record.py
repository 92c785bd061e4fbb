"""Making the record of one upload from its result."""

import ast
from collections.abc import Iterator
from functools import cache

from autograder.answers.entries import read_entries, values_of
from autograder.classroom.model.summaries import CheckScore, Details, Outcome, Record, Summary
from autograder.classroom.names import short_hash
from autograder.classroom.similarity.fingerprints import MAX_CHARACTERS, fingerprints_of, own_texts
from autograder.classroom.writeups.reading import read_write_ups
from autograder.course.assignment import Assignment
from autograder.course.manifest import ANSWERS_FILE
from autograder.loading.functions import functions_in, statements_in, with_methods
from autograder.loading.needs import functions_used, names_in
from autograder.loading.statements import Broken
from autograder.result import Result, Row, Status
from autograder.submission.locating import Submission
from autograder.submission.other_keys import numbers_in
from autograder.text import decode

EXCERPT_BYTES = 600


def without_score(outcome: Outcome, cause: str) -> Record:
    return Record(Summary(outcome=outcome, cause=cause))


def make_record(assignment: Assignment, submission: Submission, result: Result) -> Record:
    write_ups, attachments = read_write_ups(assignment, submission)
    texts = own_texts(assignment, submission, write_ups)
    details = Details(result=result, sources=texts.code, excerpts=_excerpts(assignment, submission))
    for item in assignment.manifest.written:
        shown = [
            row.pictures if (row := details.figure(name)) else details.excerpts[name]
            for name in details.shown_with(item)
        ]
        # The same words may be right in one edition and wrong in another.
        write_ups.answers[item.id].beside = short_hash(repr([assignment.edition, shown]), 16)
    summary = Summary(
        outcome=Outcome.GRADED if result.started else Outcome.NOT_STARTED,
        checks=[check_score(row) for row in result.rows],
        edition=assignment.edition,
        numbers=numbers_in(values_of(submission.answers)),
        holds=result.holds,
        loads_in_part=any(note.cause == "passed over" for note in result.notes),
        mistakes=sorted({row.mistake for row in result.rows if row.mistake}),
        flags=result.staff_flags,
        unconfined=result.confinement == "none",
        student_seconds=result.student_seconds,
        write_ups=write_ups,
        fingerprints=fingerprints_of(assignment, texts),
    )
    for row in result.rows:
        if row.status is Status.FAULT:
            summary.outcome, summary.cause = Outcome.FAULT, f"{row.name} {row.message}"
        if row.max_score:
            summary.scores[row.target] = summary.scores.get(row.target, 0) + row.score
            summary.worth[row.target] = round(summary.worth.get(row.target, 0) + row.max_score, 4)
    summary.digests = digests_of(summary, details)
    return Record(summary, details.model_dump_json(), attachments)


def digests_of(summary: Summary, details: Details) -> dict[str, str]:
    """Decisions are stored by these. What has none is judged by its attempt as a whole."""
    digests = dict(summary.fingerprints.outputs)
    if typed := details.excerpts.get(ANSWERS_FILE):
        digests[ANSWERS_FILE] = short_hash(typed, 16)
    for row in details.result.rows:
        if row.target == ANSWERS_FILE:  # a check's message quotes its own answers, if wrong
            digests[row.name] = short_hash(row.message, 16)
    sources = list(details.sources.values())
    if all(len(source) < MAX_CHARACTERS for source in sources):  # or else some was cut off
        split = cache(lambda by_method: [p for s in sources for p in _passages(s, by_method)])
        defined = {name for source in sources for name in functions_in(source)}
        for function in (each for each in summary.scores if each.isidentifier() or each in defined):
            needed, passages = (
                {function, *functions_used(sources, function)},
                split("." in function),
            )
            texts = [text for names, text in passages if not (names and names.isdisjoint(needed))]
            digests[function] = short_hash(repr(texts), 16)
    return digests


def _passages(source: str, by_method: bool) -> Iterator[tuple[set[str], str]]:
    """Each statement that sets names, with those. Broken code is one, which all may need."""
    statements, lines = statements_in(source), source.split("\n")
    if statements is None or any(isinstance(each, Broken) for each in statements):
        yield set(), source
        return
    for each in with_methods(statements) if by_method else statements:
        assert not isinstance(each, Broken)
        names = names_in(each)
        first = min(node.lineno for node in (each, *getattr(each, "decorator_list", ())))
        own = filter(None, map(str.rstrip, lines[first - 1 : each.end_lineno]))
        if changed := names.binds | names.alters:
            is_split = by_method and isinstance(each, ast.ClassDef)  # its lines hold its methods
            yield changed, ast.unparse(each) if is_split else "\n".join(own)


def check_score(row: Row) -> CheckScore:
    failure = short_hash(row.failure_key or row.message, 12) if row.status is Status.FAILED else ""
    marks = (row.target, row.title, row.problem, row.score, row.max_score, row.status)
    return CheckScore(*marks, failure, row.timed_out, row.unloadable and bool(failure))


def _excerpts(assignment: Assignment, submission: Submission) -> dict[str, str]:
    manifest = assignment.manifest
    entries = read_entries(decode(submission.content(ANSWERS_FILE) or b""))
    excerpts = {
        key: entries[key.casefold()][0].text if key.casefold() in entries else ""
        for key in manifest.answers
    }
    if manifest.answers:
        # Staff's credit for autograded answers hangs on this text, so optional ones stay out.
        lines = (f"{key} = {excerpts[key]}" for key in manifest.required_answers)
        excerpts[ANSWERS_FILE] = "\n".join(lines)
    for name in manifest.outputs:
        excerpts[name] = decode((submission.content(name) or b"")[:EXCERPT_BYTES])
    return excerpts
