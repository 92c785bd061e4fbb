"""One worker: one warm launcher and one pytest session, for any number of uploads."""

import os
import pickle
import signal
import sys
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING

from autograder.classroom.batch.job import Job, edition
from autograder.course.layout import Course
from autograder.errors import GraderFault, Refused
from autograder.sandbox.launcher import Launcher

if TYPE_CHECKING:
    from autograder.classroom.batch.record import Record

Uploads = Iterator[tuple[str, dict[str, bytes]]]  # each with its key
Deliver = Callable[[str, "Record"], None]


def grade_uploads(job: Job, uploads: Uploads, deliver: Deliver, remote: bool = False) -> None:
    """A fault that one upload brings out costs that upload's result, and a new session."""
    while not _run_session(job, uploads, deliver, remote):
        pass


def _run_session(job: Job, uploads: Uploads, deliver: Deliver, remote: bool) -> bool:
    course = Course.find(job.course)
    with Launcher([*course.private_paths, *job.private], job.trusted) as launcher:
        launcher.expect(file.read_bytes() for file in course.modules(job.name))
        from autograder.classroom.batch.record import Outcome, make_record, without_score
        from autograder.course.assignment import Assignment
        from autograder.grading.grader import Grader
        from autograder.grading.policy import prepare
        from autograder.result import Result
        from autograder.submission.locating import Submission

        assignment = Assignment(course, job.name, job.data)
        if remote and edition(course, job.name, assignment.data.files) != job.edition:
            raise Refused(
                "A worker has another version of the grader, the course, the data, Python or "
                "numpy than this run began with. Install the same everywhere, and run it again."
            )
        current: str | None = None
        submission, is_done = Submission({}), False

        def works() -> Iterator[Submission]:
            nonlocal current, submission, is_done
            for current, files in uploads:  # noqa: B007 (read by `receive`)
                try:
                    submission = prepare(launcher, assignment, files)
                except Refused as refusal:
                    receive(refusal)
                else:
                    yield submission
                if launcher.warden and launcher.warden.poll() is not None:
                    return
            is_done = True

        def receive(outcome: Result | Refused) -> None:
            nonlocal current
            if isinstance(outcome, Refused):
                record = without_score(Outcome.REFUSED, str(outcome))
            else:
                record = make_record(assignment, submission, outcome)
            key, current = current, None
            assert key
            deliver(key, record)

        try:
            Grader(launcher, assignment, pictures=True).grade_each(works(), receive)
        except Exception as error:
            if current is None:
                raise
            deliver(current, without_score(Outcome.FAULT, f"{type(error).__name__}: {error}"))
    return is_done


def main() -> None:
    """Serve the process that started this one, until it closes the pipe or dies."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # a check's prints must not land among the replies

    def requests() -> Uploads:
        try:
            while True:
                yield pickle.load(sys.stdin.buffer)
        except (EOFError, pickle.UnpicklingError):
            return

    def reply(key: str, message: object) -> None:
        pickle.dump(message, replies)
        replies.flush()

    try:
        try:
            grade_uploads(pickle.load(sys.stdin.buffer), requests(), reply, remote=True)
        except (Refused, GraderFault) as error:
            reply("", error)
    except (BrokenPipeError, EOFError, KeyboardInterrupt):
        pass
    os._exit(0)


if __name__ == "__main__":
    main()
