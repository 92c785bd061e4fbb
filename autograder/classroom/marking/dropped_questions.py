"""Keeping the other marks when staff drop a written question."""

from collections.abc import Mapping

from autograder.classroom.graded import GradedClass
from autograder.classroom.marking.decisions import Mark
from autograder.classroom.marking.sheet_import import Digests


def keep_other_marks(
    room: GradedClass, who: str, shown: Digests, uploads_then: Mapping[str, str]
) -> None:
    """Under a student's own headings, the dropped answer joins the one before it.

    That one's digest then changes, though the student has changed nothing.
    """
    marks = []
    for student in room.snapshot.students:
        before = shown.get(student.id, {})
        if before.keys() <= room.written.keys() or uploads_then.get(student.id) != student.upload:
            continue
        for question in before.keys() & room.written.keys():
            digest = room.digest(student.id, question)
            old = room.log.latest(Mark, student.id, question, before[question])
            if old and digest and not room.log.latest(Mark, student.id, question, digest):
                marks.append(old.decision.model_copy(update={"answer": digest}))
    if marks:
        room.log.record(who, "Kept the marks beside a question that was dropped", marks)
