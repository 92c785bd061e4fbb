"""The pictures in a report. They are drawn once every mark is settled."""

import contextlib
from base64 import b64encode

from autograder.errors import GraderFault
from autograder.grading.attempt import Attempt
from autograder.result import Result

MAX_PICTURE_BYTES = 2**20
PNG_SIGNATURE = b"\x89PNG\r\n\x1a\n"


def add_pictures(result: Result, attempt: Attempt, of_hidden_checks: bool) -> None:
    """Each function's last figure is made again, and drawn. If that fails, it has no picture."""
    latest = {
        student.target: (student, student.last_figure)
        for student in attempt.fixtures.values()
        if student.last_figure and (of_hidden_checks or not student.check.hidden)
    }
    rows = {(row.target, row.title): row for row in result.rows}
    program = attempt.program
    program.max_seconds = program.used + attempt.manifest.limits.total_seconds
    if any(not student.check.hidden for student, _ in latest.values()):
        program.close()  # a child that has seen a hidden input could draw it in a public picture
    for student, call in sorted(latest.values(), key=lambda pair: pair[0].check.hidden):
        check = student.check
        with contextlib.suppress(GraderFault):
            png = program.call(
                check.target, call.packed[0], student.stand_ins, action="draw", seed=check.seed
            ).value
            is_png = isinstance(png, bytes) and png.startswith(PNG_SIGNATURE)
            if is_png and len(png) < MAX_PICTURE_BYTES:
                rows[check.target, check.title].pictures = [b64encode(png).decode()]
    result.student_seconds = program.seconds_with_feedback
