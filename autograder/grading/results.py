"""From the evidence to the result: the scores first, and only then the words and the pictures."""

import contextlib
from base64 import b64encode
from collections.abc import Iterator, Sequence

from autograder.checks.calls import Call
from autograder.checks.verdicts import Unloadable, Wrong
from autograder.course.manifest import FLAG_FILE
from autograder.errors import GraderFault
from autograder.evidence.observations import Evidence, Expectation, Observation
from autograder.evidence.recognition import MistakenValues
from autograder.feedback.explaining import Words, explain
from autograder.feedback.messages import Work, failure_key
from autograder.feedback.traces import stepped_over
from autograder.grading.judging import Judging
from autograder.grading.program import Program
from autograder.grading.scoring import Score, scores
from autograder.result import Note, Result, Row, Status, WrittenRow
from autograder.submission.contents import pledge_problem
from autograder.text import points, printable, shorten

FEEDBACK_SECONDS = 2  # for each check
MAX_MESSAGE, MAX_PRINTED = 3000, 600
MAX_PICTURE_BYTES = 2**20
PNG_SIGNATURE = b"\x89PNG\r\n\x1a\n"


class Reruns:
    """Calls that count towards no mark."""

    def __init__(self, judging: Judging) -> None:
        self.runs, self.marked = judging.runs, judging.program
        self.has_seen_hidden = any(each.check.hidden for each in judging.evidence.values())
        # Code that has seen a hidden input could show it in a public message or picture.
        self.unspoilt = self.marked.afresh()
        self.last: Evidence | None = None
        files_for, passed_over = self.marked.files_for, self.marked.passed_over.needed
        self.work = Work(judging.assignment, files_for, passed_over, self.observe)

    def program_for(self, evidence: Evidence, seconds: float) -> Program:
        program, other = self.marked, self.unspoilt
        if self.has_seen_hidden and not evidence.check.hidden:
            program, other = other, program
        if evidence is not self.last:
            self.last = evidence
            program.allow(seconds)
            other.rest()
        return program

    def observe(
        self, evidence: Evidence, expectation: Expectation, call: Call, trace: bool
    ) -> Observation:
        program, target = self.program_for(evidence, FEEDBACK_SECONDS), evidence.check.target
        stand_ins = self.runs[evidence.check.name].stand_ins
        skipped = stepped_over(target, self.work) if trace else None
        reply = program.call(target, call, stand_ins, trace=skipped)
        return expectation.judge(call, reply)

    def picture(self, evidence: Evidence) -> list[str]:
        """Of the check's last figure. If that cannot be drawn, there is none."""
        run, self.last = self.runs[evidence.check.name], None
        program = self.program_for(evidence, self.marked.manifest.limits.total_seconds)
        with contextlib.suppress(GraderFault):
            assert run.figure
            drawn = program.call(run.target, run.figure, run.stand_ins, "draw", seed=run.check.seed)
            if isinstance(png := drawn.value, bytes) and png.startswith(PNG_SIGNATURE):
                return [b64encode(png).decode()] if len(png) < MAX_PICTURE_BYTES else []
        return []


def make_result(
    judging: Judging,
    evidence: Sequence[Evidence],
    hints: MistakenValues | None,
    may_draw: Sequence[Evidence] = (),
) -> Result:
    """`hints` are the values that hints come from. Each function gets one picture at most."""
    assignment, program = judging.assignment, judging.program
    manifest, submission = assignment.manifest, program.submission
    scored = scores(evidence, judging.values)
    reruns = Reruns(judging)
    with contextlib.closing(reruns.unspoilt):
        words = explain(evidence, reruns.work, hints)
        runs = ((each, judging.runs.get(each.check.name)) for each in may_draw)
        drawing = {each.check.target: each for each, run in runs if run and run.figure}
        pictures = {each: reruns.picture(each) for each in drawing.values()}
    rows = [_row(each, scored[each], words[each], pictures.get(each, [])) for each in evidence]
    # Each target's rows stand together, in the order in which the checks first name it.
    places = list(dict.fromkeys((row.problem, row.target) for row in rows))
    rows.sort(key=lambda row: (row.problem, places.index((row.problem, row.target))))
    skipped = [
        Note(text=f"Skipped, so not counted ({points(check.points)}): {check.full_title}.")
        for check in judging.skipped
    ]
    is_full = any(check.hidden for check in judging.checks)
    flags = list(_staff_flags(program))
    result = Result(
        assignment=assignment.name,
        title=manifest.title,
        problems={problem.number: problem.title for problem in manifest.problems},
        data=assignment.in_use,
        confinement=program.launcher.confinement,
        rows=rows,
        written=[
            WrittenRow(
                id=item.id,
                problem=item.problem,
                max_score=item.points,
                files=submission.write_ups[item.problem],
            )
            for item in manifest.written
        ],
        hidden_points={} if is_full else assignment.hidden_points,
        notes=[*submission.notes, *program.passed_over.notes(), *skipped],
        staff_flags=flags if assignment.has_solution else [],
        holds=list(map(printable, submission.holds)),
        student_seconds=program.seconds + reruns.unspoilt.seconds,
    )
    if result.started and not assignment.has_solution:  # nothing goes to staff from a kit
        result.notes += [Note(text=flag, cause="flag") for flag in flags]
    return result


def _row(evidence: Evidence, score: Score, words: Words, pictures: list[str]) -> Row:
    check, error = evidence.check, evidence.worst.error if evidence.worst else None
    failures = [each.reply.failure for each in evidence.shortfalls if each.reply.failure]
    is_lowered = evidence.status is Status.PASSED and score.points < check.points
    message = "\n".join(filter(None, [shorten(words.message, MAX_MESSAGE), score.reason]))
    return Row(
        title=check.title,
        target=check.target,
        problem=check.problem,
        hidden=check.hidden,
        max_score=check.points,
        score=score.points,
        status=Status.FAILED if is_lowered else evidence.status,
        message=printable(message),
        trace=printable(words.trace),
        printed=printable(shorten(words.printed, MAX_PRINTED)),
        hint=words.hint,
        mistake=words.mistake,
        timed_out=any(failure.is_time_out for failure in failures),
        unloadable=isinstance(error, Unloadable),
        failure_key=failure_key(evidence, words.mistake),
        distribution=error.distribution if isinstance(error, Wrong) else None,
        pictures=pictures,
    )


def _staff_flags(program: Program) -> Iterator[str]:
    for name, paths in program.submission.ambiguous.items():
        yield f"{' and '.join(paths[:5])} could each be {name}, so neither was graded."
    pledge = program.submission.content(FLAG_FILE)
    if program.manifest.flag and (problem := pledge_problem(pledge)):
        yield problem
