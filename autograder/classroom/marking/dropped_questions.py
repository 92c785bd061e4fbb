"""Keeping the other marks when staff drop a written question."""

from collections.abc import Mapping

from autograder.classroom.marking.sheet_rows import Digests
from autograder.classroom.model.cohort import Cohort
from autograder.classroom.model.decisions import Mark


def keep_other_marks(
    cohort: Cohort, who: str, shown: Digests, uploads_then: Mapping[str, str]
) -> None:
    """Under a student's own headings, the dropped answer joins the one before it.

    That one's digest then changes, though the student has changed nothing.
    """
    marks = []
    for student in cohort.snapshot.students:
        before = shown.get(student.id, {})
        if (
            before.keys() <= cohort.paper.written.keys()
            or uploads_then.get(student.id) != student.upload
        ):
            continue
        for question in before.keys() & cohort.paper.written.keys():
            digest = cohort.digest(student.id, question)
            old = cohort.log.latest(Mark, student.id, question, before[question])
            if old and digest and not cohort.log.latest(Mark, student.id, question, digest):
                marks.append(old.decision.model_copy(update={"answer": digest}))
    if marks:
        cohort.log.record(who, "Kept the marks beside a question that was dropped", marks)
