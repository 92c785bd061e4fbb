"""The gradebook: a row for each student. A total that is not final is left blank."""

from collections.abc import Sequence

from autograder.classroom.model.standing import Standing
from autograder.classroom.sheets import Cell, render

GRADEBOOK = "gradebook.csv"
# The byte-order mark clings to the first title in a careless reader, so that is not `student`.
SUMS = ("name", "student", "status", "score", "written", "days_late", "late_penalty", "total")


def gradebook(questions: Sequence[str], standings: Sequence[Standing]) -> bytes:
    # A published result may have a question that today's checks lack.
    questions = [*dict.fromkeys([*questions, *(q for each in standings for q in each.points)])]
    rows: list[list[Cell]] = [[*SUMS, *questions, "bonus", "notes"]]
    for each in standings:
        student, pending = each.student, "pending" if each.summary.has_score else ""
        notes = [each.why_no_total, *map(str, [*each.holds, *each.lapses, *each.changes])]
        notes += [*student.flags, *each.summary.flags]
        rows.append(
            [
                *(student.name, student.id, each.status, each.score),
                pending if each.written is None else each.written,
                "late" if student.late and each.lateness.days is None else each.lateness.days,
                *(each.penalty, each.total),
                *(pending if (p := each.points.get(q, "")) is None else p for q in questions),
                each.bonus or None,
                " ".join(" ".join(notes).split()),
            ]
        )
    return render(rows)
