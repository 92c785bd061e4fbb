"""What a run leaves for the pages: the paper in each edition's words, and a look across them."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import chain

from autograder.classroom.batch.grading import Batch
from autograder.classroom.model.attempts import Register
from autograder.classroom.model.decisions import Published
from autograder.classroom.model.paper import Paper
from autograder.classroom.model.store import Snapshot
from autograder.classroom.similarity.fingerprints import given_sources
from autograder.course.assignment import Assignment
from autograder.course.manifest import Rubric
from autograder.errors import Refused
from autograder.submission.other_keys import OtherKeys
from autograder.text import counted


def _wording(base: Assignment, label: str) -> dict[str, str]:
    """What stands in that edition for each prompt, criterion, note and model answer of `base`."""
    pairs = zip(_texts(base), _texts(base.in_edition(label)), strict=True)
    return {ours: theirs for ours, theirs in pairs if ours != theirs}


def _texts(assignment: Assignment) -> Iterator[str]:
    yield from (item.prompt for item in assignment.manifest.written)
    for marking in assignment.solution.rubric.questions.values():
        yield from (marking.model_answer, *(each.text for each in marking.criteria))
        yield from (each.note for each in marking.criteria)


def rubrics_of(assignment: Assignment, labels: Iterable[str]) -> Iterator[Rubric]:
    """Of those editions that can still be drawn."""
    for label in labels:
        with suppress(Refused):
            yield assignment.in_edition(label).solution.rubric


def snapshot_of(
    assignment: Assignment, batch: Batch, register: Register, past: Sequence[str]
) -> Snapshot:
    """`past` are editions that the class was not given, whose keys students may have."""
    labels, summaries = batch.job.editions, batch.summaries
    scored = {key: each for key, each in summaries.items() if each.has_score}
    in_any = sorted({each.edition for each in scored.values()})
    kept = (each.key for id in register.students for each in register.log.decided(Published, id))
    results = chain(scored.values(), filter(None, map(batch.store.summary, kept)))
    given = ", ".join((register.log.setting("editions") or "").split(","))
    paper = Paper(
        name=assignment.name,
        manifest=assignment.manifest,
        rubric=assignment.solution.rubric,
        autograded=next((each.worth for each in results), {}),
        wordings={label: _wording(assignment, label) for label in (*labels, *in_any)},
        mistakes=assignment.solution.mistakes,
        given_sources=given_sources(assignment),
        data=assignment.in_use.model_copy(update={"edition": given}),
    )
    latest = (own[-1] for own in map(register.live_attempts, register.students) if own)
    keys = (batch.keys.get(each.student, {}).get(each.id) for each in latest)
    notices = [
        f"Edition {label} is on {counted(count, 'upload')}, and this class has "
        f"{', '.join(labels)}. If it was handed out too, run this again with an --edition for each."
        for label, count in sorted(Counter(scored[k].edition for k in keys if k in scored).items())
        if label not in labels
    ]
    notices += assignment.solution.stale_mistakes
    if unconfined := sum(each.unconfined for each in summaries.values()):
        notices.append(f"With --trust, {counted(unconfined, 'upload')} ran unconfined.")
    # An old stamp on one student's work tells of an edition that others may have copied from.
    others = OtherKeys(assignment, [*labels, *past, *in_any])
    flags = {k: own for k, e in scored.items() if (own := others.flags(e.numbers, e.edition))}
    snapshot = Snapshot(paper=paper, keys=batch.keys, flags=flags, notices=notices)
    snapshot.reused = sum(batch.fresh.keys().isdisjoint(e.values()) for e in batch.keys.values())
    snapshot.graded_now = len(batch.keys) - snapshot.reused
    return snapshot
